//! Observations that change nothing: snapshots, search and reading.

use tabhand_snapshot::{
    Format, Handle, Header, Pages, Rendered, Tree, find, fold_case, markdown, prune, quote, shorten, text_pages,
};

use crate::fault::{Fault, Step, fail};
use crate::observe::{Extent, Look, Observation};
use crate::refs::Target;
use crate::{ErrorKind, Image, Reply, Result, SnapshotOptions, Task};

/// An agent may read a section in the middle of paging through a page.
const KEPT_PAGED: usize = 3;

/// An observation that did not fit one reply.
pub(crate) struct Paged {
    serial: u32,
    header: Header,
    content: Content,
}

enum Content {
    Tree(Pages, Format, usize),
    Markdown(Vec<String>),
}

/// Which observation, and where in it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Cursor {
    serial: u32,
    position: usize,
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let (serial, position) = text.trim().trim_matches('"').strip_prefix('c')?.split_once('-')?;
        Some(Self { serial: serial.parse().ok()?, position: position.parse().ok()? })
    }
}

impl std::fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "c{}-{}", self.serial, self.position)
    }
}

impl Task {
    /// Shows the page: by default what is on screen, within the budget, with the rest folded.
    pub async fn snapshot(&mut self, options: &SnapshotOptions) -> Result<Reply> {
        run!(self, async {
            let budget = self.budget(options.max_tokens)?;
            match self.take_snapshot(options, budget).await {
                Err(Fault::Dialog) => Ok(self.dialog_reply(Vec::new(), options.format, budget)),
                outcome => outcome,
            }
        })
    }

    async fn take_snapshot(&mut self, options: &SnapshotOptions, budget: usize) -> Step<Reply> {
        if let Some(cursor) = &options.cursor {
            return self.go_on(cursor);
        }
        if options.target.is_none() && !options.full {
            let observation = self.look_calmly(&Look::of(Extent::Screen, budget), None).await?;
            return Ok(self.view_reply(observation, Vec::new(), options.format, budget));
        }
        let (observation, region) = self.look_at(options.target.as_deref(), Look::default()).await?;
        self.note_page_state(&observation);
        let tree = prune(observation.root);
        let tree: Tree = match (observation.section, region) {
            (Some(heading), _) => tree.section(heading),
            (_, Some(place)) => tree.region(place),
            _ => tree,
        };
        let reply = self.first_page(
            observation.header,
            Content::Tree(Pages::new(tree, options.format, budget), options.format, budget),
        )?;
        Ok(Reply { mostly_pixels: observation.mostly_pixels, ..reply })
    }

    /// Finds text anywhere on the page, blind to case and accents, and shows each match in its row, group or section.
    pub async fn find(&mut self, text: &str, role: Option<&str>) -> Result<Reply> {
        run!(self, async {
            let role = role.filter(|role| !role.trim().is_empty());
            if fold_case(text).is_empty() && role.is_none() {
                return Err(fail(ErrorKind::Argument, "give a text to find, or a role."));
            }
            let budget = self.budget(None)?;
            let observation = self.look_calmly(&Look { needle: text.into(), ..Look::default() }, None).await?;
            self.note_page_state(&observation);
            let (tree, opening) = (prune(observation.root), self.opening(Vec::new(), budget));
            let found =
                find(&tree, text, role, budget - opening.cost, &mut |handle, node| self.refs.number(handle, node));
            let (count, mut rendered) = found.map_err(|why| fail(ErrorKind::Argument, why))?;
            if count == 0 && tree.modal().is_some() {
                rendered.text.push_str("; only the open modal dialog was searched");
            }
            if count == 0 && tree.entries().iter().any(|entry| entry.node.details().size.is_some()) {
                rendered.text.push_str("; text on the page's canvas or map is not searched: use browser_vision");
            }
            Ok(self.reply_with(opening, rendered))
        })
    }

    /// The page, an element or a heading's section as Markdown, in pages of the budget.
    pub async fn read(&mut self, target: Option<&str>, cursor: Option<&str>) -> Result<Reply> {
        run!(self, async {
            if let Some(cursor) = cursor {
                return self.go_on(cursor);
            }
            let budget = self.budget(None)?;
            let (mut observation, region) = self.look_at(target, Look { links: true, ..Look::default() }).await?;
            self.note_page_state(&observation);
            if let Some(place) = region {
                observation.root.visit(&mut |node| {
                    node.children.retain(|child| !child.children.is_empty() || child.flags.place() == place)
                });
            }
            let text = markdown(&observation.root, observation.section);
            let text = if text.is_empty() { "(no text)" } else { &text };
            // The rest is for the cursor, and for any news.
            self.first_page(observation.header, Content::Markdown(text_pages(text, budget - budget / 16 - 24)))
        })
    }

    /// The images of the page, except inline ones.
    pub async fn images(&mut self) -> Result<Vec<Image>> {
        run!(self, async {
            self.arrive().await?;
            let mut images: Vec<Image> = self.call_top("listImages", serde_json::json!({})).await?;
            for image in &mut images {
                self.vault.mask(&mut image.src);
                self.vault.mask(&mut image.alt);
            }
            Ok(images)
        })
    }

    /// Looks at the page once it is there to be seen. Looking changes nothing, so it may be tried again.
    pub(crate) async fn look_calmly(&mut self, look: &Look, scope: Option<Target>) -> Step<Observation> {
        loop {
            let outcome = match self.arrive().await {
                Ok(()) => self.look(look, scope).await,
                Err(fault) => Err(fault),
            };
            match outcome {
                Err(Fault::Moved) => tokio::task::yield_now().await,
                Err(Fault::Blocked) => self.free_page().await,
                Err(Fault::Lost) => self.ensure_session().await?,
                outcome => return outcome,
            }
        }
    }

    /// Looks at all that a ref holds. For a fold, that is the whole page and the place to keep.
    async fn look_at(
        &mut self,
        target: Option<&str>,
        look: Look,
    ) -> Step<(Observation, Option<tabhand_snapshot::Place>)> {
        let Some(target) = target else { return Ok((self.look_calmly(&look, None).await?, None)) };
        match self.handle(target).await? {
            (number, Handle::Node { document, id }) => {
                Ok((self.look_calmly(&look, Some(Target { document, id, number })).await?, None))
            }
            (number, Handle::Region { document, place }) => {
                let observation = self.look_calmly(&Look { placed: true, ..look }, None).await?;
                if observation.header.document != document {
                    return Err(Target { document, id: 0, number }.left_behind());
                }
                Ok((observation, Some(place)))
            }
        }
    }

    fn first_page(&mut self, header: Header, content: Content) -> Step<Reply> {
        let paged = Paged { serial: self.last_cursor + 1, header, content };
        let (reply, has_more) = self.page_of(&paged, 0).ok_or(Fault::Moved)?;
        if has_more {
            self.last_cursor = paged.serial;
            self.paged.truncate(KEPT_PAGED - 1);
            self.paged.push_front(paged);
        }
        Ok(reply)
    }

    fn go_on(&mut self, written: &str) -> Step<Reply> {
        let all = std::mem::take(&mut self.paged);
        let page = Cursor::parse(written)
            .and_then(|cursor| self.page_of(all.iter().find(|paged| paged.serial == cursor.serial)?, cursor.position));
        self.paged = all;
        let unknown = || {
            format!("the cursor {} is unknown or has expired. Start again without one.", quote(&shorten(written, 40)))
        };
        page.map(|(reply, _)| reply).ok_or_else(|| fail(ErrorKind::Argument, unknown()))
    }

    /// A page and whether more follow; `None` past the end.
    fn page_of(&mut self, paged: &Paged, position: usize) -> Option<(Reply, bool)> {
        let cursor = |position| Cursor { serial: paged.serial, position }.to_string();
        match &paged.content {
            Content::Tree(pages, ..) if position > 0 && position >= pages.line_count() => None,
            Content::Tree(pages, format, budget) => {
                let (opening, mut has_more) = (self.opening(Vec::new(), budget / 2), false);
                let header = Header { notes: opening.lines.clone(), ..paged.header.clone() };
                let next = |position| {
                    has_more = true;
                    cursor(position)
                };
                let rendered = pages.page(&header, position, next, &mut |handle, node| self.refs.number(handle, node));
                self.keep_indexes(*format, &rendered);
                Some((self.reply(opening, rendered), has_more))
            }
            Content::Markdown(pages) => {
                let (mut text, left) = (pages.get(position)?.trim_end().to_owned(), pages.len() - position - 1);
                if left > 0 {
                    text.push_str(&format!(
                        "\n\nmore: page {} of {}; go on with cursor \"{}\"",
                        position + 1,
                        pages.len(),
                        cursor(position + 1)
                    ));
                }
                let opening = self.opening(Vec::new(), self.budget(None).ok()? / 4);
                Some((self.reply_with(opening, Rendered { text, refs: Vec::new() }), left > 0))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_is_read_back_and_a_damaged_one_is_never_another() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let cursor = Cursor { serial: random.u32(..), position: random.usize(..) };
            let mut text = cursor.to_string();
            assert_eq!(Cursor::parse(&format!(" \"{text}\"\n")), Some(cursor));
            text.insert(random.usize(..=text.len()), ['x', 'é', '.', 'c'][random.usize(..4)]);
            assert_eq!(Cursor::parse(&text), None, "{text}");
        }
    }
}
