//! What a task can be told to emulate.

use tabhand_backend::{Capabilities, Emulation, Viewport};

use crate::error::{Error, ErrorKind, Result};

const APPLE: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
const ANDROID: &str =
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

/// Changes to what a task emulates. What is not set stays as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EmulateOptions {
    device: Option<Device>,
    viewport: Option<Viewport>,
    color_scheme: Option<&'static str>,
    offline: Option<bool>,
    location: Option<Option<(f64, f64)>>,
    /// Each name and value as it was given, for a recording.
    pub(crate) given: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Device {
    Desktop,
    Phone,
    Android,
    Tablet,
}

fn device(name: &str) -> Option<Device> {
    use Device::{Android, Desktop, Phone, Tablet};
    let families = [("desktop", Desktop), ("phone", Phone), ("mobile", Phone), ("iphone", Phone), ("android", Android)];
    let families = families.into_iter().chain([("pixel", Android), ("tablet", Tablet), ("ipad", Tablet)]);
    families.filter(|(family, _)| name.starts_with(family)).map(|(_, device)| device).next()
}

fn place(text: &str) -> Option<Option<(f64, f64)>> {
    let degrees = |text: &str, most: f64| text.trim().parse::<f64>().ok().filter(|it| it.abs() <= most);
    match text.split_once(',') {
        Some((latitude, longitude)) => degrees(latitude, 90.0).zip(degrees(longitude, 180.0)).map(Some),
        None => (text == "none").then_some(None),
    }
}

impl EmulateOptions {
    /// The names that [`set`](Self::set) takes.
    pub const NAMES: &[&str] = &["device", "viewport", "color_scheme", "offline", "location"];

    /// Sets one thing, such as `viewport` to `390x844`, `color_scheme` to `dark` or `location` to `52.52,13.40`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let text = value.trim().to_lowercase();
        let (was_read, wanted) = match name {
            "device" => (device(&text).map(|it| self.device = Some(it)), "phone, android, tablet or desktop"),
            "viewport" => {
                (Viewport::parse(&text).map(|it| self.viewport = Some(it)), "a size like 390x844, from 100 to 10000")
            }
            "color_scheme" => {
                let scheme = ["light", "dark"].into_iter().find(|scheme| *scheme == text);
                (scheme.map(|it| self.color_scheme = Some(it)), "light or dark")
            }
            "offline" => (text.parse().ok().map(|it| self.offline = Some(it)), "true or false"),
            "location" => {
                (place(&text).map(|it| self.location = Some(it)), "latitude,longitude like 52.52,13.40, or none")
            }
            _ => {
                let message = format!("{name:?} cannot be emulated. There are: {}.", Self::NAMES.join(", "));
                return Err(Error::new(ErrorKind::Argument, message));
            }
        };
        let shown = tabhand_snapshot::shorten(value, 40);
        was_read.ok_or_else(|| Error::new(ErrorKind::Argument, format!("{name} must be {wanted}, not {shown:?}.")))?;
        self.given.push((name.into(), text));
        Ok(self)
    }

    /// `own` is the viewport that the task was set up with.
    pub(crate) fn applied_to(&self, mut emulation: Emulation, own: Viewport) -> Emulation {
        let size = |width, height| Viewport { width, height };
        let apple = |system: &str| Some(format!("Mozilla/5.0 ({system} OS 18_0 like Mac OS X) {APPLE}"));
        if let Some(device) = self.device {
            emulation.touch = device != Device::Desktop;
            (emulation.viewport, emulation.user_agent) = match device {
                Device::Desktop => (own, None),
                Device::Phone => (size(390, 844), apple("iPhone; CPU iPhone")),
                Device::Android => (size(412, 915), Some(ANDROID.into())),
                Device::Tablet => (size(820, 1180), apple("iPad; CPU")),
            };
        }
        emulation.viewport = self.viewport.unwrap_or(emulation.viewport);
        emulation.color_scheme = self.color_scheme.or(emulation.color_scheme);
        emulation.offline = self.offline.unwrap_or(emulation.offline);
        emulation.location = self.location.unwrap_or(emulation.location);
        emulation
    }
}

/// Refuses what a backend cannot do before any of it is done.
pub(crate) fn check(emulation: &Emulation, can: Capabilities) -> Result<()> {
    let lack = match emulation {
        _ if !can.emulate => "anything while it runs. Set viewport in the config",
        Emulation { touch: true, .. } if !can.emulate_touch => "a touch screen. Give only a viewport, or use Chromium",
        Emulation { color_scheme: Some(_), .. } if !can.emulate_color_scheme => "a colour scheme. Use Chromium",
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Unsupported, format!("not done: this browser cannot emulate {lack}.")))
}
