//! `${variables}` and `{{secrets}}` in a flow's texts. `$$` is a plain `$`, and `${{` a plain `{{`.

/// A part of a template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    /// Plain text.
    Text(&'a str),
    /// A variable's name.
    Variable(&'a str),
    /// A secret's name. Its placeholder follows as text, since only the task that types it fills it in.
    Secret(&'a str),
}

/// The first token of a template, and how many bytes it takes.
fn next_token(rest: &str) -> Option<Result<(Token<'_>, usize), String>> {
    let first = &rest[..rest.chars().next()?.len_utf8()];
    Some(if rest.starts_with("$$") {
        Ok((Token::Text("$"), 2))
    } else if rest.starts_with("${{") {
        Ok((Token::Text("{{"), 3))
    } else if let Some(inner) = rest.strip_prefix("${") {
        let name = inner.split_once('}').ok_or_else(|| "${ has no closing }. Write a dollar sign as $$".into());
        name.map(|(name, _)| (Token::Variable(name.trim()), name.len() + 3))
    } else {
        Ok((Token::Text(first), first.len()))
    })
}

/// Splits a template.
pub fn tokens(template: &str) -> Result<Vec<Token<'_>>, String> {
    let (mut tokens, mut rest) = (Vec::new(), template);
    while let Some((token, taken)) = next_token(rest).transpose()? {
        let placeholder = rest.strip_prefix("{{").and_then(|inner| inner.split_once("}}"));
        tokens.extend(placeholder.filter(|(name, _)| !name.starts_with('{')).map(|(name, _)| Token::Secret(name)));
        tokens.push(token);
        rest = &rest[taken..];
    }
    Ok(tokens)
}

/// Whether a variable may have this name.
pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The template that stands for a variable.
pub fn variable(name: &str) -> String {
    format!("${{{name}}}")
}

/// The template that stands for this text, in which these placeholders, such as `{{pin}}`, stay secrets.
pub fn literal(text: &str, placeholders: &[String]) -> String {
    let is_secret = |text: &str| placeholders.iter().any(|placeholder| text.starts_with(placeholder));
    let (mut template, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let (first, after) = rest.split_at(next.len_utf8());
        let (written, taken) = match next {
            // One that could not be misread is left alone, so that prices stay readable.
            '$' if !after.starts_with(|c: char| c.is_ascii_digit() || c == ' ') => ("$$", 1),
            '{' if after.starts_with('{') && !is_secret(rest) && !is_secret(after) => ("${{", 2),
            _ => (first, first.len()),
        };
        template.push_str(written);
        rest = &rest[taken..];
    }
    template
}

/// Puts a variable wherever a template holds its value. Each pair is a name, and its value as [`literal`] writes it.
pub fn extract(template: &str, variables: &[(String, String)]) -> String {
    extract_where(template, variables, |_, _, _| true)
}

/// Like [`extract`], where what stands before a value, the value and what follows it pass a test.
pub fn extract_where(
    template: &str,
    variables: &[(String, String)],
    test: impl Fn(&str, &str, &str) -> bool,
) -> String {
    let (mut kept, mut rest) = (String::new(), template);
    while let Some(token) = next_token(rest) {
        let before = &template[..template.len() - rest.len()];
        let stands_here = |value: &str| rest.strip_prefix(value).is_some_and(|after| test(before, value, after));
        let found = variables.iter().filter(|(_, value)| !value.is_empty() && stands_here(value));
        let (written, taken) = match found.max_by_key(|(_, value)| value.len()) {
            Some((name, value)) => (variable(name), value.len()),
            None => {
                // A secret's name is no text.
                let secret = rest.strip_prefix("{{").and_then(|inner| inner.find("}}")).map(|end| end + 4);
                let taken = secret.unwrap_or(token.map_or(1, |(_, taken)| taken));
                (rest[..taken].into(), taken)
            }
        };
        kept.push_str(&written);
        rest = &rest[taken..];
    }
    kept
}

/// Whether a text that holds this value must have it from the value. `admin` is on many pages by itself.
pub fn is_distinctive(value: &str) -> bool {
    value.chars().count() >= if value.chars().all(char::is_alphabetic) { 10 } else { 4 }
}
