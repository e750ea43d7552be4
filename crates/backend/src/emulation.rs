//! What a session's pages take their device to be, and what they may ask of it.

use crate::Viewport;

/// All that a session emulates. The default, but for its viewport, is the browser as it is.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Emulation {
    /// The size of every tab.
    pub viewport: Viewport,
    /// Pages find a touch screen. Needs [`Capabilities::emulate_touch`](crate::Capabilities::emulate_touch).
    pub touch: bool,
    /// In place of the connector's.
    pub user_agent: Option<String>,
    /// `light` or `dark`. Needs [`Capabilities::emulate_color_scheme`](crate::Capabilities::emulate_color_scheme).
    pub color_scheme: Option<&'static str>,
    /// Every request fails.
    pub offline: bool,
    /// Latitude and longitude, for the pages that have [`Permission::Location`].
    pub location: Option<(f64, f64)>,
}

/// What a page must ask a person for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named for what they give")]
pub enum Permission {
    Location,
    Clipboard,
    Notifications,
    Camera,
    Microphone,
    LocalNetwork,
}

impl Permission {
    /// Each, with its name in the config.
    pub const ALL: &[(&str, Self)] = &[
        ("location", Self::Location),
        ("clipboard", Self::Clipboard),
        ("notifications", Self::Notifications),
        ("camera", Self::Camera),
        ("microphone", Self::Microphone),
        ("local_network", Self::LocalNetwork),
    ];

    /// Its name in <https://www.w3.org/TR/permissions/#dom-permissiondescriptor-name>.
    pub fn descriptor(self) -> &'static str {
        match self {
            Self::Location => "geolocation",
            Self::Clipboard => "clipboard-read",
            Self::Notifications => "notifications",
            Self::Camera => "camera",
            Self::Microphone => "microphone",
            Self::LocalNetwork => "local-network",
        }
    }

    /// All that must be granted for it. Chromium asks apart for this machine's own addresses.
    pub fn descriptors(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.descriptor()).chain((self == Self::LocalNetwork).then_some("loopback-network"))
    }
}
