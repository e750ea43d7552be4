//! The cloud backend against the stand-in, and the stand-in against the providers' own SDKs.

mod browserbase;
mod leases;
mod others;

use tabhand_cloud::{CloudConnector, CloudOptions, Provider};
use tabhand_testkit::cloud::StandIn;

fn connector(cloud: &StandIn, provider: Provider, adjust: impl FnOnce(&mut CloudOptions)) -> CloudConnector {
    let mut options = cloud.options(provider);
    adjust(&mut options);
    CloudConnector::new(options)
}

/// Browserbase with sessions that outlive their socket, so that only a release can end one.
fn kept_alive(cloud: &StandIn) -> CloudConnector {
    connector(cloud, Provider::Browserbase, |options| options.keep_alive = true)
}
