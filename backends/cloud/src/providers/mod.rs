//! One module for each provider, which holds all of its rules.

mod browser_use;
mod browserbase;
mod browserless;
mod kernel;
mod steel;

use std::sync::Arc;

use tabhand_backend::Result;

use crate::api::{Access, Api};
use crate::options::Feature;
use crate::service::Service;
use crate::{CloudOptions, Provider};

struct Description {
    access: Access,
    features: &'static [Feature],
    new: fn(Api, &CloudOptions) -> Result<Arc<dyn Service>>,
}

impl Provider {
    fn description(self) -> &'static Description {
        match self {
            Self::Browserbase => &browserbase::DESCRIPTION,
            Self::Steel => &steel::DESCRIPTION,
            Self::Kernel => &kernel::DESCRIPTION,
            Self::BrowserUse => &browser_use::DESCRIPTION,
            Self::Browserless => &browserless::DESCRIPTION,
        }
    }

    /// The environment variable that usually holds its key.
    pub fn key_variable(self) -> &'static str {
        self.description().access.key_variable
    }

    /// The environment variable that replaces the address of its API.
    pub fn url_variable(self) -> &'static str {
        self.description().access.url_variable
    }
}

/// The provider that the options name, once their settings are checked.
pub(crate) fn service(options: &CloudOptions) -> Result<Arc<dyn Service>> {
    let description = options.provider.description();
    let api = Api::new(&description.access, options)?;
    options.check(description.features)?;
    (description.new)(api, options)
}
