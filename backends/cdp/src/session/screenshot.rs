//! Screenshots and prints.

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotParams, GetLayoutMetricsParams, PrintToPdfParams, Viewport,
};
use serde::Deserialize;
use tabhand_backend::{Error, Rect, Result, TabId};

use super::Session;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metrics {
    css_visual_viewport: Screen,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Screen {
    page_x: f64,
    page_y: f64,
    client_width: f64,
    client_height: f64,
}

#[derive(Deserialize)]
struct Image {
    data: String,
}

impl Screen {
    fn shows(&self, part: Rect) -> bool {
        let (x, y) = (part.x - self.page_x, part.y - self.page_y);
        x >= 0.0 && y >= 0.0 && x + part.width <= self.client_width && y + part.height <= self.client_height
    }
}

impl Session {
    pub(super) async fn print_tab(&self, tab: &TabId) -> Result<Vec<u8>> {
        let print =
            PrintToPdfParams { print_background: Some(true), prefer_css_page_size: Some(true), ..Default::default() };
        let file: Image = self.answer(Some(tab), self.tab(tab).await?.send(print)).await?;
        BASE64_STANDARD.decode(file.data).map_err(|error| Error::Protocol(format!("the print is damaged: {error}")))
    }

    pub(super) async fn capture(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>> {
        let link = self.tab(tab).await?;
        let mut capture = CaptureScreenshotParams::default();
        if let Some(part @ Rect { x, y, width, height }) = part {
            // Chromium never answers for a part that rounds to nothing.
            capture.clip = Some(Viewport { x, y, width: width.max(1.0), height: height.max(1.0), scale: 1.0 });
            // Going beyond the screen resizes the page for a moment, which closes menus.
            let metrics: Metrics = self.answer(Some(tab), link.send(GetLayoutMetricsParams::default())).await?;
            capture.capture_beyond_viewport = Some(!metrics.css_visual_viewport.shows(part));
        }
        let image: Image = self.answer(Some(tab), link.send(capture)).await?;
        BASE64_STANDARD
            .decode(image.data)
            .map_err(|error| Error::Protocol(format!("the screenshot is damaged: {error}")))
    }
}
