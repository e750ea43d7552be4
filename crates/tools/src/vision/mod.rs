//! Screenshots for `browser_vision`: taken, fitted, saved, and shown to a model or to the caller.

mod framing;
mod model;
mod picture;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub(crate) use framing::Framing;
pub use model::{Provider, VisionModel};
pub use picture::draw_refs;
use picture::{Fitted, Limit};
use serde::{Serialize, Serializer};
use tabhand_core::{Area, Error, ErrorKind, Reply, Result, quote};
use tempfile::TempPath;

use crate::registry::Call;
use crate::{Output, RegistryOptions};

/// How many screenshots stay in the temporary folder, so that days of work do not fill it.
const KEPT: usize = 50;

/// A screenshot that fits a model's limits.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Picture {
    /// The image. It serialises as Base64.
    #[serde(serialize_with = "as_base64")]
    pub png: Vec<u8>,
    /// Where it is saved.
    pub path: PathBuf,
}

fn as_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&base64::display::Base64Display::new(bytes, &base64::engine::general_purpose::STANDARD))
}

pub(crate) struct Vision {
    model: Option<VisionModel>,
    auto: bool,
    folder: Option<PathBuf>,
    temporary: Mutex<VecDeque<TempPath>>,
}

impl Vision {
    pub fn new(options: &RegistryOptions) -> Self {
        let (model, folder) = (options.vision_model.clone(), options.screenshot_dir.clone());
        Self { model, auto: options.auto_screenshot, folder, temporary: Mutex::default() }
    }

    pub fn forget_screenshots(&self) {
        self.temporary.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn save(&self, png: &[u8]) -> io::Result<PathBuf> {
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

pub(crate) async fn look(mut call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let area = match given.owned("ref") {
        Some(target) => Area::Element(target),
        None if given.flag("full") => Area::Page,
        None => Area::Screen,
    };
    let asked = call.vision.model.as_ref().zip(given.optional("question"));
    let limit = asked.map_or(Limit::STRICTEST, |(model, _)| model.limit());
    let (picture, caption) = take(&mut call, &area, limit).await?;
    let Some((model, question)) = asked else {
        return Ok(Output { picture: Some(picture), ..Output::text(caption) });
    };
    let answer = model.ask(question, &picture.png).await;
    let answer = answer.map_err(|error| Error::new(error.kind(), format!("{error}\n{caption}")))?;
    // The answer repeats what the page shows, so it is page text too.
    Ok(Output::text(format!("answer: {}\n{caption}", quote(&call.open.task.mask(answer.trim())))))
}

/// Adds a screenshot to the view of a page that is mostly pixels, if the registry is set to.
pub(crate) async fn illustrate(mut call: Call<'_>, reply: Reply) -> Output {
    let mut output = Output::from(reply);
    if call.vision.auto && output.reply.mostly_pixels && output.reply.dialog.is_none() {
        match take(&mut call, &Area::Screen, Limit::STRICTEST).await {
            Ok((picture, caption)) => {
                output.reply.text += &format!("\n{caption}");
                output.picture = Some(picture);
            }
            Err(error) => output.reply.text += &format!("\nno screenshot: {error}"),
        }
    }
    output
}

async fn take(call: &mut Call<'_>, area: &Area, limit: Limit) -> Result<(Picture, String)> {
    let mut shot = call.open.task.screenshot(area).await?;
    let (origin, cut) = (shot.origin, shot.cut);
    if !call.arguments.flag("annotate") {
        shot.controls.clear();
    }
    let fitting = tokio::task::spawn_blocking(move || picture::fit(shot, limit)).await;
    let Fitted { png, size: (width, height), scale } =
        fitting.map_err(|_| Error::new(ErrorKind::Browser, "the screenshot could not be processed. Try again."))??;
    let path = call.vision.save(&png).map_err(|error| {
        Error::new(ErrorKind::File, format!("the screenshot was not saved: {error}. Have the user check vision.dir."))
    })?;
    call.open.framing = Framing::new(origin, scale);
    let mut caption = format!("screenshot: {} ({width}x{height}", path.display());
    if scale < 1.0 {
        caption += &format!(", shrunk to {:.0}%", scale * 100.0);
    }
    caption += if cut { ", only the start of the page)" } else { ")" };
    Ok((Picture { png, path }, caption))
}
