//! Maps a point of the last screenshot back to the screen.

use tabhand_backend::Viewport;
use tabhand_core::{Error, ErrorKind, Result};

/// Where the last screenshot lies on the screen.
#[derive(Debug, Default, PartialEq)]
pub(crate) enum Framing {
    /// It is the screen, or there is none.
    #[default]
    Screen,
    /// It is the screen, shrunk, and so is every later one.
    Shrunk(f64),
    /// It is shifted or shrunk. `url` is that of the first reply since.
    Part { origin: (f64, f64), scale: f64, url: Option<String> },
    /// It was shifted or shrunk, and the page may have moved since.
    Outdated,
}

impl Framing {
    pub fn new(origin: (f64, f64), scale: f64) -> Self {
        if origin == (0.0, 0.0) && scale == 1.0 { Self::Screen } else { Self::Part { origin, scale, url: None } }
    }

    /// Takes note of a call that has ended, at this address if it is known.
    pub fn after(&mut self, may_have_moved: bool, now_at: &str) {
        let Self::Part { url, .. } = self else { return };
        let left_the_page = !now_at.is_empty() && url.get_or_insert_with(|| now_at.into()) != now_at;
        if left_the_page || may_have_moved {
            *self = Self::Outdated;
        }
    }

    pub fn to_screen(&self, (x, y): (f64, f64), viewport: Viewport) -> Result<(f64, f64)> {
        let (x, y) = match self {
            Self::Screen => (x, y),
            Self::Shrunk(scale) => (x / scale, y / scale),
            Self::Part { origin, scale, .. } => (origin.0 + x / scale, origin.1 + y / scale),
            Self::Outdated => {
                let message = "not done: the page may have moved since the last screenshot. Call browser_vision again.";
                return Err(Error::new(ErrorKind::Stale, message));
            }
        };
        if !(0.0..viewport.width.into()).contains(&x) || !(0.0..viewport.height.into()).contains(&y) {
            let message = "not done: that point is off the screen. Scroll to it, then call browser_vision again.";
            return Err(Error::new(ErrorKind::Refused, message));
        }
        Ok((x, y))
    }
}
