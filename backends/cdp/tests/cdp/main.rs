//! What the conformance suite cannot ask of every backend: processes, attaching, settings and round trips.

mod attach;
mod lifetime;
mod pages;
mod round_trips;
mod settings;

use tabhand_cdp::{CdpConnector, CdpOptions};

fn connector(adjust: impl FnOnce(&mut CdpOptions)) -> CdpConnector {
    let mut options = CdpOptions::default();
    adjust(&mut options);
    CdpConnector::new(options)
}
