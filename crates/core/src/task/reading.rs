//! The calls that change nothing: snapshots, search, reading and pictures.

use std::time::Duration;

use tabhand_flow::Reading;
use tabhand_snapshot::{Format, Locator, Part, Pattern, Wanted, fold_case, lone_line, role_to_find};
use tokio::time::Instant;

use super::{Task, batch};
use crate::act::element_box;
use crate::error::{ErrorKind, Result};
use crate::facts::{Done, Fault, Remark, Step, invalid};
use crate::observe::Sought;
use crate::options::{Area, ReadOptions, SnapshotOptions};
use crate::output::{Image, Reply, Screenshot};
use crate::protocol::{Article, Explain, Extent, FindArticle, ListImages, Observe};
use crate::reply::Writer;

/// How long a search may scroll, beyond the deadline of a call.
const MAX_SEARCH: Duration = Duration::from_secs(30);

impl Task {
    /// Shows the page: by default what is on screen, within the budget, with the rest folded.
    pub async fn snapshot(&mut self, options: &SnapshotOptions) -> Result<Reply> {
        run!(self, async {
            let (budget, format) = (self.settings().budget(options.max_tokens)?, options.format);
            if let Some(cursor) = &options.cursor {
                return self.writer()?.later_page(cursor);
            }
            if options.target.is_none() && !options.full {
                return self.view(&[], format, budget).await;
            }
            let observed = self.page.observe_within(options.target.as_deref(), Observe::default()).await;
            let writer = Writer::new(&mut self.page, budget);
            match observed {
                Err(Fault::Dialog) => Ok(writer.dialog(format)),
                observed => observed.map(|(observation, region)| writer.tree(observation, region, format)),
            }
        })
    }

    /// The default view, below what was done.
    pub(super) async fn view(&mut self, steps: &[Done], format: Format, budget: usize) -> Step<Reply> {
        let observed = self.page.observe(&Observe::of(Extent::Screen, budget), None).await;
        let writer = Writer::new(&mut self.page, budget).after(steps);
        match observed {
            Err(Fault::Dialog) => Ok(writer.dialog(format)),
            observed => Ok(writer.view(observed?, format)),
        }
    }

    /// Finds text anywhere on the page, blind to case and accents, and shows each match in its row, group or section.
    ///
    /// With no match, it scrolls through the lists that draw only a part, and names what opens a closed part that has it.
    pub async fn find(&mut self, text: &str, role: Option<&str>) -> Result<Reply> {
        run!(self, self.settings().deadline + MAX_SEARCH, async {
            let role = role.filter(|role| !role.trim().is_empty()).map(role_to_find).transpose();
            let role = role.map_err(|why| invalid(ErrorKind::Argument, why))?;
            if fold_case(text).is_empty() && role.is_none() {
                return Err(invalid(ErrorKind::Argument, "give a text to find, or a role."));
            }
            let (sought, mut openers) = (Sought::Text { text, role }, Vec::new());
            let mut sight = self.page.sight(&sought.request()).await?;
            let is_missing = !fold_case(text).is_empty() && !sight.tree.shows_as(text, role);
            if is_missing && !self.page.sweep_for(&mut sight, sought, Instant::now() + MAX_SEARCH).await? {
                openers = self.page.openers(&mut sight, &Wanted { text: text.into(), is_part: true }, &[]).await?;
            }
            Ok(self.writer()?.matches(sight, text, role, &openers))
        })
    }

    /// The elements that best fit a description such as `search bar` or `add to cart button`, best first.
    ///
    /// It weighs words, and asks no model. So the first may be wrong, and the reply says what each is.
    pub async fn find_like(&mut self, description: &str) -> Result<Reply> {
        run!(self, async {
            if fold_case(description).is_empty() {
                return Err(invalid(ErrorKind::Argument, "describe what to find."));
            }
            let mut sight = self.page.sight(&Sought::Text { text: description, role: None }.request()).await?;
            let lines = self.page.most_like(&mut sight, description).await?;
            Ok(self.writer()?.ranked(&sight, &lines))
        })
    }

    /// The page, an element or a heading's section as Markdown, in pages of the budget. Of a page that is an article,
    /// only that.
    pub async fn read(&mut self, target: Option<&str>, cursor: Option<&str>) -> Result<Reply> {
        let (target, cursor) = (target.map(Into::into), cursor.map(Into::into));
        self.read_with(&ReadOptions { target, cursor, ..ReadOptions::default() }).await
    }

    /// Like [`read`](Self::read), and can read a whole page, a download or a PDF that has a password.
    pub async fn read_with(&mut self, options: &ReadOptions) -> Result<Reply> {
        let (target, password) = (options.target.as_deref(), options.password.as_deref());
        if let Some(password) = password.filter(|password| !password.contains("{{")) {
            self.page.browser_mut().privacy.remember_password(password);
        }
        if options.file.is_some() && options.cursor.is_none() {
            batch::finish_downloads(self, self.settings().deadline).await;
        }
        run!(self, async {
            if let Some(cursor) = &options.cursor {
                return self.writer()?.later_page(cursor);
            }
            if let Some(file) = &options.file {
                let (text, remarks) = self.page.download_text(file, target, password).await?;
                return Ok(self.writer()?.remarking(&remarks).file(&text));
            }
            if let Some(password) = password {
                self.page.unlock_pdf(password).await?;
            }
            let article = if options.full || target.is_some() { None } else { self.article().await? };
            let remarks = Vec::from_iter(article.is_some().then_some(Remark::OnlyArticle));
            let skip = article.map(|article| [(article.document, article.around)].into());
            let request = Observe { links: true, skip, ..Observe::default() };
            let (observation, region) = self.page.observe_within(target, request).await?;
            self.note_text_read(target).await;
            let budget = self.settings().budget(options.max_tokens)?;
            Ok(Writer::new(&mut self.page, budget).remarking(&remarks).markdown(observation, region))
        })
    }

    /// How a job would name what was read. A text's own words will not do, since they are what changes.
    pub(super) async fn lasting_name(&mut self, written: Option<&str>) -> Option<Locator> {
        let written = written.filter(|_| self.recording.has_trail())?;
        if let Ok(locator) = written.parse() {
            return Some(locator);
        }
        let target = self.page.target(written).await.ok()?;
        let derived = self.page.derive(&target).await.ok()?;
        let is_own_text = matches!(&derived.locator.subject, Part::Line(Pattern { role: "text", .. }));
        if is_own_text { derived.fallback } else { Some(derived.locator) }
    }

    pub(super) async fn note_text_read(&mut self, written: Option<&str>) {
        if let Some(locator) = self.lasting_name(written).await {
            self.recording.add_reading(usize::MAX, Reading::Text(locator), &self.page);
        }
    }

    /// Whatever keeps the page from answering is met again by the observation, which deals with it.
    async fn article(&mut self) -> Step<Option<Article>> {
        let browser = self.page.browser_mut();
        browser.wait_for_commit().await.ok();
        let tab = browser.page()?;
        match browser.long_call(&tab, &tab.frame(), &FindArticle {}, None).await {
            Err(Fault::Blocked) => browser.free_page().await,
            outcome => return Ok(outcome.ok().flatten()),
        }
        Ok(None)
    }

    /// The images of the page, except inline ones.
    pub async fn images(&mut self) -> Result<Vec<Image>> {
        run!(self, async {
            let browser = self.page.browser_mut();
            browser.wait_for_commit().await?;
            let mut images = browser.call_top(&ListImages {}).await?;
            for image in &mut images {
                image.src = browser.vault().masked(&image.src);
                browser.vault().mask(&mut image.alt);
            }
            Ok(images)
        })
    }

    /// A picture of the screen, the whole page or one element. It adds nothing to the page.
    pub async fn screenshot(&mut self, area: &Area) -> Result<Screenshot> {
        run!(self, async {
            let element = match area {
                Area::Element(written) => {
                    let target = self.page.target(written).await?;
                    Some(element_box(&mut self.page, &target).await?)
                }
                _ => None,
            };
            self.page.screenshot(area, element).await
        })
    }

    /// The page as it would be printed, or the PDF that the tab shows.
    pub async fn pdf(&mut self) -> Result<Vec<u8>> {
        run!(self, self.page.as_pdf())
    }

    /// Which rules decided an element's line, its name and its identity. A `css=` locator names one that has no line.
    pub async fn explain(&mut self, target: &str) -> Result<String> {
        run!(self, async {
            let target = self.page.target(target).await?;
            let explanation = self.page.call_on(&target, &Explain {}).await?;
            let sight = self.page.sight(&Observe::default()).await?;
            let node = sight.line_of(target.handle()).map(|index| &sight.tree.entries()[index].node);
            let line = node.map(|node| lone_line(node, self.page.refs_mut().number(target.handle(), node)));
            Ok(self.writer()?.explanation(line, &explanation))
        })
    }

    /// The most durable locator that names this element and no other, such as `row "Ada" >> button "Edit"`.
    ///
    /// It is taken wherever a ref is, and still holds after the page is loaded again.
    pub async fn locator(&mut self, target: &str) -> Result<String> {
        run!(self, async {
            let target = self.page.target(target).await?;
            Ok(self.page.derive(&target).await?.locator.to_string())
        })
    }
}
