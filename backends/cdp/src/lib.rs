//! The Chrome DevTools Protocol backend of tabhand.
