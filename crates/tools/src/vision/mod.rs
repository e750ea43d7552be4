//! What screenshots need: a model to ask, a size that fits it, and a place to be kept.

mod framing;
mod model;
mod picture;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub(crate) use framing::Framing;
pub use model::{Provider, VisionModel};
pub(crate) use picture::{Fitted, Limit, Region, draw_refs, fit};
use tempfile::TempPath;

/// How many screenshots stay in the temporary folder, so that days of work do not fill it.
const KEPT: usize = 50;

pub(crate) struct Vision {
    pub model: Option<VisionModel>,
    pub auto: bool,
    folder: Option<PathBuf>,
    temporary: Mutex<VecDeque<TempPath>>,
}

impl Vision {
    pub fn new(model: Option<VisionModel>, auto: bool, folder: Option<PathBuf>) -> Self {
        Self { model, auto, folder, temporary: Mutex::default() }
    }

    pub fn forget_screenshots(&self) {
        self.temporary.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn save(&self, png: &[u8]) -> io::Result<PathBuf> {
        let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        std::fs::create_dir_all(&folder)?;
        let mut name = tempfile::Builder::new();
        let mut file = tabhand_platform::private_file_in(name.prefix("tabhand-screenshot-").suffix(".png"), &folder)?;
        file.write_all(png)?;
        if self.folder.is_some() {
            return Ok(file.keep()?.1);
        }
        let path = file.path().to_owned();
        let mut temporary = self.temporary.lock().unwrap_or_else(PoisonError::into_inner);
        temporary.push_front(file.into_temp_path());
        temporary.truncate(KEPT);
        Ok(path)
    }
}
