//! The ways in which a page can cause a request, from `ways.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use regex::{Captures, Regex};

/// Each way's name and its markup, for [`aimed`].
pub fn ways() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("ways.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// HTML that requests `url` in that way. Its site must serve [`answer`] at `/answer`.
pub fn aimed(way: &str, url: &str) -> String {
    static ANSWER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([a-z-]+=[^}]*)\}").unwrap());
    let address = |found: &Captures| {
        let pairs = found[1].split('|').filter_map(|pair| pair.split_once('='));
        format!("/answer?{}", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
    };
    ANSWER.replace_all(&way.replace('@', url).replace(&format!("\\{url}"), "@"), address).into_owned()
}

/// Answers with the `status`, the `body` and the headers that the query names.
pub async fn answer(Query(mut query): Query<HashMap<String, String>>) -> (StatusCode, HeaderMap, String) {
    let (status, body) = (query.remove("status"), query.remove("body").unwrap_or_default());
    query.entry("content-type".into()).or_insert("text/html".into());
    (status.map_or(StatusCode::OK, |status| status.parse().unwrap()), HeaderMap::try_from(&query).unwrap(), body)
}
