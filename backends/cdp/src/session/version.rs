//! What a browser says that it is.

use serde::Deserialize;
use tabhand_backend::{Error, Result};

/// The first with `Page.frameStartedNavigating`.
const OLDEST: u32 = 134;

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Version {
    product: String,
    user_agent: String,
}

impl Version {
    /// A product that does not count as Chromium does is given the benefit of the doubt.
    pub fn check(&self) -> Result<()> {
        let number = ["Chrome/", "Edg/"]
            .iter()
            .find_map(|name| self.product.split_once(name)?.1.split('.').next()?.parse::<u32>().ok());
        match number {
            Some(number) if number < OLDEST => Err(Error::Start(format!(
                "the browser is version {number}, and the cdp backend needs {OLDEST} or later. Update it, or set TABHAND_BACKEND=webdriver."
            ))),
            _ => Ok(()),
        }
    }

    pub fn is_mac(&self) -> bool {
        self.user_agent.contains("Macintosh")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_older_chromium_is_refused() {
        for (product, passes) in
            [("HeadlessChrome/133.0.6943.16", false), ("Edg/120.0", false), ("Chrome/134.0", true), ("Other/1", true)]
        {
            assert_eq!(Version { product: product.into(), ..Version::default() }.check().is_ok(), passes, "{product}");
        }
    }
}
