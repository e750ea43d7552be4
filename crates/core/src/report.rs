//! Replies: a fresh view or the change since the last one, under the news of what happened.

use tabhand_backend::DialogKind;
use tabhand_snapshot::{
    Format, Header, Rendered, Tree, diff, estimate_tokens, fitting_prefix, fold, mention, plain_url, prune, quote,
    shorten,
};

use crate::action::Action;
use crate::fault::{Fault, Step};
use crate::navigate::load_failure;
use crate::observe::{Extent, Look, Observation};
use crate::{Error, Reply, Task};

/// What the agent last saw, to compare the next look with.
pub(crate) struct Baseline {
    pub document: u32,
    pub url: String,
    title: String,
    tree: Tree,
    /// The page as it was before the modal that `tree` shows.
    under_modal: Option<Tree>,
}

impl Task {
    /// Makes a look the baseline, and returns the one that it replaces if that was of the same document.
    pub(crate) fn rebase(&mut self, header: &Header, tree: Tree) -> Option<Baseline> {
        let before = self.baseline.take().filter(|before| before.document == header.document);
        let under_modal = tree.modal().and(before.as_ref()).and_then(|before| match before.tree.modal() {
            Some(_) => before.under_modal.clone(),
            None => Some(before.tree.clone()),
        });
        self.baseline = Some(Baseline {
            document: header.document,
            url: header.url.clone(),
            title: header.title.clone(),
            tree,
            under_modal,
        });
        before
    }

    pub(crate) fn dialog_note(&self) -> Option<String> {
        let dialog = self.session.as_ref()?.inbox().current_tab()?.dialog.clone()?;
        let message = self.quoted(&dialog.message, 400);
        let what = match dialog.kind {
            DialogKind::LeavePage => "a leave-page prompt is open: this page has unsaved changes. Accept leaves it and loses them; dismiss stays".into(),
            DialogKind::Confirm => format!("a confirm dialog is open: {message}"),
            DialogKind::Prompt if dialog.default_text.is_empty() => format!("a prompt dialog is open: {message}"),
            DialogKind::Prompt => format!("a prompt dialog is open: {message}, holding {}", self.quoted(&dialog.default_text, 80)),
            _ => format!("an alert dialog is open: {message}"),
        };
        Some(format!("{what}. Answer it with browser_dialog."))
    }

    /// The lines that open a reply, in at most half of its budget.
    pub(crate) fn opening(&mut self, said: Vec<String>, budget: usize) -> Opening {
        let notes = self.with_history(|history| std::mem::take(&mut history.notes));
        let notes: Vec<String> = notes.iter().map(|note| self.vault.masked(note)).collect();
        let mut lines: Vec<String> =
            said.iter().map(|line| self.vault.masked(line)).chain(notes.iter().cloned()).collect();
        let cost = |lines: &[String]| lines.iter().map(|line| estimate_tokens(line) + 1).sum::<usize>();
        if cost(&lines) > budget / 2 {
            let share = (budget / 2 / lines.len()).saturating_sub(2);
            for line in lines.iter_mut().filter(|line| estimate_tokens(line) > share) {
                *line = format!("{}…", fitting_prefix(line, share, estimate_tokens));
            }
        }
        Opening { cost: cost(&lines), lines, notes }
    }

    pub(crate) fn reply(&mut self, opening: Opening, rendered: Rendered) -> Reply {
        let tab = self.session.as_ref().and_then(|session| {
            session.inbox().current_tab().map(|tab| (tab.url.clone(), tab.title.clone(), tab.dialog.clone()))
        });
        let (url, title, mut dialog) = tab.unwrap_or_default();
        if let Some(dialog) = &mut dialog {
            self.vault.mask(&mut dialog.message);
            self.vault.mask(&mut dialog.default_text);
        }
        Reply {
            refs: rendered.refs.iter().filter_map(|printed| self.refs.shown(printed.number)).collect(),
            text: rendered.text,
            url: self.vault.masked(&url),
            title: self.vault.masked(&title),
            dialog,
            downloads: self.with_history(|history| std::mem::take(&mut history.downloaded)),
            notes: opening.notes,
            mostly_pixels: false,
        }
    }

    /// A reply that is its opening and then a body.
    pub(crate) fn reply_with(&mut self, opening: Opening, mut body: Rendered) -> Reply {
        let lines =
            opening.lines.iter().map(String::as_str).chain((!body.text.is_empty()).then_some(body.text.as_str()));
        body.text = lines.collect::<Vec<_>>().join("\n");
        self.reply(opening, body)
    }

    /// The reply while a dialog keeps the page from being read.
    pub(crate) fn dialog_reply(&mut self, said: Vec<String>, format: Format, budget: usize) -> Reply {
        self.dialog_note().into_iter().for_each(|note| self.note(note));
        let opening = self.opening(said, budget);
        let Reply { url, title, downloads, .. } = self.reply(Opening::default(), Rendered::default());
        let header = Header { url, title, notes: opening.lines.clone(), ..Header::default() };
        let rendered = fold(&Tree::default(), &header, format, budget, &mut |_, _| 0);
        Reply { downloads, ..self.reply(opening, rendered) }
    }

    /// Adds what any view of a page must say.
    pub(crate) fn note_page_state(&mut self, observation: &Observation) {
        if observation.status >= 400 {
            self.note(format!("the server answered with HTTP status {}", observation.status));
        }
        if observation.loading {
            self.note("still busy: the page is still loading");
        }
    }

    /// The default view of a look at the screen, which becomes the baseline.
    pub(crate) fn view_reply(
        &mut self,
        observation: Observation,
        said: Vec<String>,
        format: Format,
        budget: usize,
    ) -> Reply {
        self.note_page_state(&observation);
        let opening = self.opening(said, budget);
        let header = Header { notes: opening.lines.clone(), ..observation.header };
        let tree = prune(observation.root);
        let rendered = fold(&tree, &header, format, budget, &mut |handle, node| self.refs.number(handle, node));
        self.keep_indexes(format, &rendered);
        self.rebase(&header, tree);
        Reply { mostly_pixels: observation.mostly_pixels, ..self.reply(opening, rendered) }
    }

    pub(crate) fn keep_indexes(&mut self, format: Format, rendered: &Rendered) {
        if format == Format::Indexed {
            self.refs.indexed =
                rendered.refs.iter().filter(|printed| printed.acts).map(|printed| printed.number).collect();
        }
    }

    /// Ends an action: settles, saves the login, and says what changed.
    pub(crate) async fn conclude(&mut self, mut action: Action) -> Step<Reply> {
        let budget = self.budget(None)?;
        let seemed_done = action.failure.is_none();
        let observation = self.settle(&mut action, budget).await?;
        if seemed_done && action.failure.is_some() {
            action.said.pop();
        }
        self.checkpoint().await;
        let failed_load = {
            let session = self.session()?;
            let inbox = session.inbox();
            inbox
                .current_tab()
                .and_then(|tab| tab.failure.as_ref())
                .map(|(url, why)| load_failure(&self.settings.policy, &inbox, url, why))
        };
        if let Some(error) = failed_load {
            let said = action.said.iter().map(|line| format!("{line}, but ")).next_back().unwrap_or_default();
            return Err(Error::new(error.kind(), format!("{said}{error}")).into());
        }
        if let Some(busy) = &action.busy {
            self.note(format!("still busy: {busy}"));
        }
        if action.opened_chooser {
            self.note("that asks for a file: call browser_upload with the same ref");
        }
        let failure = action.failure.take();
        if let Some(failure) = &failure {
            action.said.insert(0, failure.to_string());
        }
        let reply = match observation {
            Some(observation) => self.change_reply(observation, action, budget).await?,
            None => self.dialog_reply(action.said, Format::Tree, budget),
        };
        match failure {
            Some(failure) => Err(Error::new(failure.kind(), reply.text).into()),
            None => Ok(reply),
        }
    }

    async fn change_reply(&mut self, mut observation: Observation, action: Action, budget: usize) -> Step<Reply> {
        let is_same_document =
            self.baseline.as_ref().is_some_and(|before| before.document == observation.header.document);
        if is_same_document && !action.wants_view {
            let before = self.rebase(&observation.header, prune(std::mem::take(&mut observation.root)));
            if let Some(reply) = before.and_then(|before| self.diff_reply(&before, &action, budget)) {
                return Ok(Reply { mostly_pixels: observation.mostly_pixels, ..reply });
            }
            observation.counted = false;
        }
        if !observation.counted {
            observation = match self.look_calmly(&Look::of(Extent::Screen, budget), None).await {
                Err(Fault::Dialog) => return Ok(self.dialog_reply(action.said, Format::Tree, budget)),
                outcome => outcome?,
            };
        }
        Ok(self.view_reply(observation, action.said, Format::Tree, budget))
    }

    fn diff_reply(&mut self, before: &Baseline, action: &Action, budget: usize) -> Option<Reply> {
        let now = self.baseline.as_ref()?;
        let mut lines = Vec::new();
        lines.extend((now.url != before.url).then(|| format!("url: {}", shorten(&plain_url(&now.url), 300))));
        lines.extend((now.title != before.title).then(|| format!("title: {}", quote(&shorten(&now.title, 120)))));
        let earlier = match (before.tree.modal(), now.tree.modal()) {
            (Some(closed), None) => {
                lines.push(format!("- {}", mention(closed)));
                before.under_modal.as_ref()?
            }
            _ => &before.tree,
        };
        let room = (budget / 2).checked_sub(estimate_tokens(&lines.join("\n")))?;
        let has_news = self.session.as_ref().is_some_and(|session| !session.inbox().history.notes.is_empty());
        let room = if has_news {
            room
        } else {
            (room + budget / 2).saturating_sub(estimate_tokens(&action.said.join("\n")) + action.said.len()).max(room)
        };
        let mut changes =
            diff(earlier, &now.tree, action.focus, room, &mut |handle, node| self.refs.number(handle, node))?;
        lines.extend((!changes.text.is_empty()).then(|| std::mem::take(&mut changes.text)));
        if lines.is_empty() && !has_news && action.reports_stillness {
            lines.push(if action.changed { "nothing changed in view" } else { "nothing changed" }.into());
        }
        changes.text = lines.join("\n");
        let opening = self.opening(action.said.clone(), budget);
        Some(self.reply_with(opening, changes))
    }
}

/// The first lines of a reply.
#[derive(Default)]
pub(crate) struct Opening {
    pub lines: Vec<String>,
    pub cost: usize,
    /// Those of the lines that tell of events.
    notes: Vec<String>,
}
