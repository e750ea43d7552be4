//! The tool registry of tabhand: schemas, dispatch, tasks and vision.
