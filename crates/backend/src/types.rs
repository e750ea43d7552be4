//! The small values that cross the trait.

use serde::{Deserialize, Serialize};

/// A tab. Its text is also the id of its top frame.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TabId(pub String);

impl TabId {
    /// The tab's top frame.
    pub fn frame(&self) -> FrameId {
        FrameId(self.0.clone())
    }
}

/// A frame, which keeps its id from document to document.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FrameId(pub String);

/// Where a tab should go.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Navigation {
    /// An absolute URL.
    Url(String),
    /// The previous history entry.
    Back,
    /// The next history entry.
    Forward,
    /// The same page again.
    Reload,
    /// An empty document of this origin, made without any request, so that its storage can be read and written.
    ///
    /// Returns once that document has committed.
    EmptyAt(String),
}

/// What an expression gave.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Evaluation {
    /// The value, formatted.
    Value(String),
    /// What was thrown, such as `ReferenceError: x is not defined`.
    Threw(String),
}

/// A rectangle in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// Across.
    pub width: f64,
    /// Down.
    pub height: f64,
}

/// What a backend can do, and what its browser is like. The default declares nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// An endless script can be stopped while its page lives on.
    pub interrupt: bool,
    /// [`Input::Text`](crate::Input::Text) works.
    pub insert_text: bool,
    /// Pointer input performs HTML drag-and-drop.
    pub native_drag: bool,
    /// Files can be set on an input.
    pub upload: bool,
    /// Downloads arrive in the download folder.
    pub download: bool,
    /// A [`RequestFilter`](crate::RequestFilter) holds for every request.
    pub filter_requests: bool,
    /// [`RequestFilter::hold`](crate::RequestFilter::hold) is asked about every request.
    pub hold_requests: bool,
    /// Requests are reported with their headers, and their bodies can be read.
    pub log_network: bool,
    /// Requests can be given fixed responses.
    pub respond: bool,
    /// The viewport, the user agent, the location and being offline can be emulated, and permissions granted.
    pub emulate: bool,
    /// A touch screen can be emulated too.
    pub emulate_touch: bool,
    /// A colour scheme can be emulated too.
    pub emulate_color_scheme: bool,
    /// HTTP authentication can be answered.
    pub http_logins: bool,
    /// More certificate authorities can be trusted.
    pub trust_authorities: bool,
    /// The certificates of named origins can be accepted unchecked.
    pub accept_certificates: bool,
    /// No proxy and no rule of the browser's own decides where a name leads, so looking it up here tells.
    pub plain_names: bool,
    /// The cookies and storage are a person's own. They outlive the session, and nothing may be restored over them.
    pub persons_logins: bool,
    /// The page script has a world of its own, where the page can neither see it nor mislead it.
    pub isolated_world: bool,
    /// The page script and the hooks start before the page's own scripts.
    pub preload_scripts: bool,
    /// Events come as they happen. If they are found by asking, they come late, a short-lived document may be missed, a
    /// dialog names no frame, and there are none for requests, a frame's navigations, a loading page's console, or
    /// leave-page prompts.
    pub pushed_events: bool,
    /// Cookies and storage can be reached without a page of their site. If not, a cookie is read once such a page was
    /// shown, and is set when one is next opened. That, and [`Navigation::EmptyAt`], then makes a request to the site.
    pub storage_access: bool,
    /// [`reveal`](crate::BrowserBackend::reveal) finds closed shadow roots.
    pub closed_roots: bool,
    /// A script in a frame of another origin can take the focus before that frame has been clicked.
    pub focus_across_origins: bool,
    /// The browser runs on macOS, where shortcuts take Meta in place of Control.
    pub command_key: bool,
}

/// A cookie, with the fields of Playwright's storage state.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// With a leading dot it includes subdomains; without, it is for that host alone.
    pub domain: String,
    /// The path that it is sent for.
    pub path: String,
    /// Unix seconds, or -1 for a session cookie.
    pub expires: f64,
    /// Hidden from scripts.
    pub http_only: bool,
    /// Sent over secure connections only.
    pub secure: bool,
    /// Whether other sites' requests carry it.
    pub same_site: SameSite,
    /// The top-level site of a partitioned cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    /// The other half of Chromium's partition key.
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

/// A cookie's `SameSite` attribute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SameSite {
    /// Never sent from another site.
    Strict,
    /// Sent from another site only by following a link.
    #[default]
    Lax,
    /// Always sent.
    None,
}
