//! The WebDriver BiDi backend of tabhand.
