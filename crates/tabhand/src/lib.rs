//! Eyes and hands in a real browser for LLM agents.
