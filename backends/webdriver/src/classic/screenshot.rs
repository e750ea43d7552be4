//! Classic WebDriver captures the screen only, so a part of the document is pieced together by scrolling.

use std::io::Cursor;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use image::{ImageFormat, RgbImage, imageops};
use serde_json::json;
use tabhand_backend::{Error, FrameId, Rect, Result};

use super::remote::Remote;

const SCROLL: &str = "const [to] = arguments;
    if (to) scrollTo({ left: to[0], top: to[1], behavior: 'instant' });
    return [scrollX, scrollY, innerWidth, innerHeight].map(Math.round)";

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::Protocol(format!("the screenshot is damaged: {error}"))
}

impl Remote {
    pub async fn print(&mut self, top: &FrameId) -> Result<Vec<u8>> {
        let file = self.send_to(top, "print", Some(json!({"background": true}))).await?;
        BASE64_STANDARD.decode(file.as_str().unwrap_or_default()).map_err(damaged)
    }

    pub async fn screenshot(&mut self, top: &FrameId, part: Option<Rect>) -> Result<Vec<u8>> {
        let screen = self.scroll(top, None).await?;
        let [left, up, width, height] =
            part.map_or(screen, |part| [part.x, part.y, part.width, part.height].map(|side| side.round() as i64));
        let mut image = RgbImage::new(width.max(1) as u32, height.max(1) as u32);
        let is_shown = left >= screen[0]
            && up >= screen[1]
            && left + width <= screen[0] + screen[2]
            && up + height <= screen[1] + screen[3];
        for y in (up..up + height).step_by(screen[3].max(1) as usize) {
            for x in (left..left + width).step_by(screen[2].max(1) as usize) {
                let at = if is_shown { screen } else { self.scroll(top, Some([x, y])).await? };
                imageops::replace(&mut image, &self.capture(top, at).await?, at[0] - left, at[1] - up);
            }
        }
        if !is_shown {
            self.scroll(top, Some([screen[0], screen[1]])).await?;
        }
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(damaged)?;
        Ok(png.into_inner())
    }

    /// Returns the part of the document that is then on the screen.
    async fn scroll(&mut self, top: &FrameId, to: Option<[i64; 2]>) -> Result<[i64; 4]> {
        serde_json::from_value(self.execute(top, SCROLL, json!([to])).await?).map_err(damaged)
    }

    /// The screen, in CSS pixels.
    async fn capture(&mut self, top: &FrameId, [.., width, height]: [i64; 4]) -> Result<RgbImage> {
        let data = self.send_to(top, "screenshot", None).await?;
        let png = BASE64_STANDARD.decode(data.as_str().unwrap_or_default()).map_err(damaged)?;
        let image = image::load_from_memory_with_format(&png, ImageFormat::Png).map_err(damaged)?.into_rgb8();
        let size = (width as u32, height as u32);
        Ok(if image.dimensions() == size { image } else { imageops::thumbnail(&image, size.0, size.1) })
    }
}
