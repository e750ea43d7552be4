//! When to try again, by the rule of the providers' own SDKs.

use std::time::Duration;

use reqwest::header::HeaderMap;
use tabhand_rpc::Retries;

const RETRIES: Retries = Retries { attempts: 4, ..Retries::USUAL };
/// A caller is better served by the error than by a longer wait.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Why a request failed. Its text holds no key and no URL.
#[derive(Debug)]
pub(crate) struct Failure {
    /// `None` if no answer came.
    pub status: Option<u16>,
    pub headers: Box<HeaderMap>,
    pub text: String,
    /// The provider may have done what was asked all the same.
    pub uncertain: bool,
    /// We refused to ask, and the text has the cause and the next step.
    pub is_ours: bool,
}

impl Failure {
    pub fn answered(status: u16, headers: HeaderMap, text: String) -> Self {
        Self {
            status: Some(status),
            headers: Box::new(headers),
            text,
            uncertain: matches!(status, 408 | 409 | 500..),
            is_ours: false,
        }
    }

    pub fn unanswered(text: String, uncertain: bool) -> Self {
        Self { status: None, headers: Box::default(), text, uncertain, is_ours: false }
    }

    pub fn refused(text: &str) -> Self {
        Self { is_ours: true, ..Self::unanswered(text.into(), false) }
    }

    /// How long to wait after this many attempts, or `None` to give up.
    pub fn wait(&self, attempts: u32) -> Option<Duration> {
        RETRIES.wait(attempts, self.status, &self.headers).filter(|wait| !self.is_ours && *wait <= LONGEST_WAIT)
    }
}

/// Repeats something that is safe to repeat.
pub(crate) async fn retrying<T, F>(mut attempt: impl FnMut() -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>>,
{
    let mut attempts = 0;
    loop {
        attempts += 1;
        let failure = match attempt().await {
            Ok(done) => return Ok(done),
            Err(failure) => failure,
        };
        tokio::time::sleep(failure.wait(attempts).ok_or(failure)?).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)], attempts: u32) -> Option<u128> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        Failure::answered(status, headers, String::new()).wait(attempts).map(|wait| wait.as_millis())
    }

    #[test]
    fn the_status_decides_unless_the_server_does() {
        for (status, retried) in
            [(400, false), (401, false), (402, false), (408, true), (409, true), (429, true), (503, true)]
        {
            assert_eq!(wait(status, &[], 1).is_some(), retried, "{status}");
            assert!(wait(status, &[("x-should-retry", "true")], 1).is_some());
            assert!(wait(status, &[("x-should-retry", "false")], 1).is_none());
        }
        assert_eq!(wait(500, &[], RETRIES.attempts), None);
    }

    #[test]
    fn the_wait_is_the_servers_or_doubles() {
        assert_eq!(wait(429, &[("retry-after-ms", "250"), ("retry-after", "9")], 1), Some(250));
        assert_eq!(wait(429, &[("retry-after", "9")], 1), Some(9_000));
        assert_eq!(wait(429, &[("retry-after", "3600")], 1), None);
        let date = httpdate::fmt_http_date(std::time::SystemTime::now() + Duration::from_secs(50));
        assert!((10_000..=50_000).contains(&wait(429, &[("retry-after", &date)], 1).unwrap()));
        for nonsense in ["soon", "-1", "NaN", "1e99"] {
            assert!((375..=500).contains(&wait(429, &[("retry-after", nonsense)], 1).unwrap()), "{nonsense}");
        }
        assert!((1_500..=2_000).contains(&wait(500, &[], 3).unwrap()));
    }
}
