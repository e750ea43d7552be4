//! One JSON command and event connection over a pipe or a WebSocket.
