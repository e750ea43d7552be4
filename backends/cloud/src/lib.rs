//! The cloud browser backend of tabhand.
