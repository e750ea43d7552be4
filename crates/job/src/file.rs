//! A job's file: a header, what it does, its sites and its inputs, and then the steps of a flow or a script.

use tabhand_flow::source::{self, check_header};
use tabhand_flow::{Mistake, template};
use tabhand_snapshot::{quote, read_quoted};
use url::Url;

const HEADER: &str = "tabhand job 1";

/// A job, as its file has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    /// What it does, in a sentence.
    pub does: String,
    /// The only origins that it runs on.
    pub sites: Vec<String>,
    /// What a caller must give.
    pub inputs: Vec<Input>,
    /// What it runs.
    pub body: Body,
}

/// A value that a job's caller gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// A value that worked. A password has none, and is kept out of messages.
    pub example: Option<String>,
}

/// What a job runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    /// The text of a flow, with each step on the line that it has in the job's file. Inputs are its variables.
    Flow(String),
    /// The code of a script.
    Script(String),
}

impl Job {
    /// Reads a job's file. The steps of a flow are checked when that is read.
    pub fn parse(text: &str) -> Result<Self, Vec<Mistake>> {
        let text = source::plain(text);
        let mut lines = source::lines(&text);
        let (first, header) = lines.next().unwrap_or((1, ""));
        check_header(header, HEADER).map_err(|why| vec![(first, why)])?;
        let mut job =
            Self { does: String::new(), sites: Vec::new(), inputs: Vec::new(), body: Body::Flow(String::new()) };
        let (mut flow, mut mistakes): (Vec<String>, _) = (text.lines().map(Into::into).collect(), Vec::new());
        let (mut code, mut first_step) = (None, None);
        flow[first - 1] = tabhand_flow::HEADER.into();
        for (number, line) in lines {
            let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            let declared = match (word.to_lowercase().as_str(), rest.trim()) {
                ("script", "") => {
                    code = Some(flow[number..].join("\n"));
                    mistakes.extend(first_step.map(|line| (line, "a job is steps or a script, and not both".into())));
                    break;
                }
                ("does", rest) if job.does.is_empty() => {
                    whole_text(rest).map(|does| job.does = does).map(|()| String::new())
                }
                ("does", _) => Err("does stands once".into()),
                ("site", rest) => site(rest).map(|site| job.sites.push(site)).map(|()| String::new()),
                ("input", rest) => job.add_input(rest),
                _ => {
                    first_step.get_or_insert(number);
                    continue;
                }
            };
            match declared {
                Ok(line) => flow[number - 1] = line,
                Err(why) => mistakes.push((number, why)),
            }
        }
        let missing = [
            (job.does.trim().is_empty(), "does \"A sentence\""),
            (job.sites.is_empty(), "site \"https://shop.example\""),
        ];
        if mistakes.is_empty() {
            mistakes.extend(
                missing
                    .iter()
                    .filter(|(is, _)| *is)
                    .map(|(_, line)| (first, format!("a job needs a line like {line}"))),
            );
        }
        job.body = code.map_or_else(|| Body::Flow(flow.join("\n")), Body::Script);
        if mistakes.is_empty() { Ok(job) } else { Err(mistakes) }
    }

    /// Returns the line that declares it in a flow.
    fn add_input(&mut self, text: &str) -> Result<String, String> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let example = match rest.trim().split_at_checked("like".len()) {
            Some((word, example)) if word.eq_ignore_ascii_case("like") => Some(whole_text(example.trim())?),
            _ => None,
        };
        if !template::is_name(name) || (example.is_none() && !rest.trim().is_empty()) {
            return Err(
                "write an input like input title like \"Desk lamp\". Its name takes letters, digits and _".into()
            );
        }
        if self.inputs.iter().any(|input| input.name == name) {
            return Err(format!("{name} is declared twice"));
        }
        let line = if example.is_some() { format!("var {name} = \"\"") } else { format!("var {name}") };
        self.inputs.push(Input { name: name.into(), example });
        Ok(line)
    }
}

fn whole_text(text: &str) -> Result<String, String> {
    match read_quoted(text)? {
        (text, "") => Ok(text),
        _ => Err("nothing may follow the closing quote. Write a quote inside the text as \\\"".into()),
    }
}

fn site(text: &str) -> Result<String, String> {
    let url =
        Url::parse(&whole_text(text)?).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    url.map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| "a site is an origin with no path, like \"https://shop.example\"".into())
}

pub(crate) fn input_line(Input { name, example }: &Input) -> String {
    example.as_ref().map_or_else(|| format!("input {name}"), |example| format!("input {name} like {}", quote(example)))
}

/// The lines above a job's steps.
pub(crate) fn head(does: &str, sites: &[String], inputs: &[Input]) -> Vec<String> {
    let sites = sites.iter().map(|site| format!("site {}", quote(site)));
    [HEADER.into(), format!("does {}", quote(does))]
        .into_iter()
        .chain(sites)
        .chain(inputs.iter().map(input_line))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_read_as_people_save_it() {
        let text = "\u{feff}Tabhand Job 1\r\n# Ours\r\n\tDOES  'Pay \"it\"' \r\nSite \"HTTPS://Shop.example/\"\r\ninput n LIKE \"7\"\r\ninput pin\r\n\r\nback";
        let job = Job::parse(text).unwrap();
        assert_eq!((job.does.as_str(), &job.sites[..]), ("Pay \"it\"", &["https://shop.example".to_owned()][..]));
        assert_eq!(job.body, Body::Flow("tabhand flow 1\n# Ours\n\n\nvar n = \"\"\nvar pin\n\nback".into()));
    }

    #[test]
    fn a_mistake_has_its_line_and_cause() {
        for (lines, line, cause) in [
            ("does \"a\"\nback", 1, "needs a line like site"),
            ("site \"https://a.example/admin\"", 2, "no path"),
            ("input due = \"1\"", 2, "input title like"),
            ("input a\ninput a", 3, "twice"),
            ("does \"a\" b\"", 2, "closing quote"),
            ("back\nscript\nreturn 1", 2, "not both"),
        ] {
            let mistakes = Job::parse(&format!("{HEADER}\n{lines}")).unwrap_err();
            assert!(mistakes[0].0 == line && mistakes[0].1.contains(cause), "{lines}: {mistakes:?}");
        }
        assert!(Job::parse("tabhand job 2").unwrap_err()[0].1.contains("Upgrade"));
    }
}
