//! The calls that change nothing: snapshots, search, reading and pictures.

use tabhand_snapshot::{Format, Table, TableFormat, fold_case, lone_line};

use super::Task;
use crate::act::{MAX_SWEEP, element_box, read_table};
use crate::error::{ErrorKind, Result};
use crate::facts::{Done, Fault, Step, invalid};
use crate::options::{Area, SnapshotOptions};
use crate::output::{Image, Reply, Screenshot};
use crate::protocol::{Explain, Extent, ListImages, Observe};
use crate::reply::Writer;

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
    pub async fn find(&mut self, text: &str, role: Option<&str>) -> Result<Reply> {
        run!(self, async {
            let role = role.filter(|role| !role.trim().is_empty());
            if fold_case(text).is_empty() && role.is_none() {
                return Err(invalid(ErrorKind::Argument, "give a text to find, or a role."));
            }
            let observation = self.page.observe(&Observe { needle: text.into(), ..Observe::default() }, None).await?;
            self.writer()?.matches(observation, text, role)
        })
    }

    /// The page, an element or a heading's section as Markdown, in pages of the budget.
    pub async fn read(&mut self, target: Option<&str>, cursor: Option<&str>) -> Result<Reply> {
        run!(self, async {
            if let Some(cursor) = cursor {
                return self.writer()?.later_page(cursor);
            }
            let request = Observe { links: true, ..Observe::default() };
            let (observation, region) = self.page.observe_within(target, request).await?;
            Ok(self.writer()?.markdown(observation, region))
        })
    }

    /// A whole table, grid or run of like cards: the page's largest, or the one that is, holds or lies around `target`.
    ///
    /// One that draws only some rows is scrolled to its end and put back. [`read`](Self::read) takes the reply's cursor.
    pub async fn table(&mut self, target: Option<&str>, format: TableFormat) -> Result<(Table, Reply)> {
        run!(self, self.settings().deadline + MAX_SWEEP, async {
            let read = read_table(&mut self.page, target).await?;
            let reply = self.writer()?.table(&read, format);
            Ok((read.table, reply))
        })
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
