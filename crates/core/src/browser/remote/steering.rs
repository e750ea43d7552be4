//! What a browser's own window gives a person, and no picture of the page shows: native pickers, Back and Close.

use futures_util::future::join_all;
use tabhand_backend::{FrameId, Navigation};
use tokio::time::timeout;

use super::{FRAME_PATIENCE, PATIENCE, Remote};
use crate::browser::session::decode;
use crate::protocol::{Circumstances, PersonPicks, PersonPoints, Request, encode};

fn for_person(request: &impl Request) -> String {
    encode(request, None, Circumstances { was_handed_over: true, ..Circumstances::default() })
}

impl Remote {
    /// The native drop-down or picker under the person's pointer, described for their own browser to draw.
    pub async fn picker(&self) -> Option<(FrameId, serde_json::Value)> {
        let (backend, tab, _) = self.tab().filter(|(.., glance)| self.is_handed_over() && glance.dialog.is_none())?;
        let (_, shared) = self.link().session.clone()?;
        let (frames, request) = (shared.state().exposure.frames(&tab), for_person(&PersonPoints {}));
        let asked = frames.iter().map(|frame| {
            let patience = if *frame == tab.frame() { PATIENCE } else { FRAME_PATIENCE };
            timeout(patience, backend.call(frame, PersonPoints::METHOD, &request))
        });
        join_all(asked).await.into_iter().zip(frames).find_map(|(answer, frame)| {
            let mut picker = decode::<<PersonPoints as Request>::Reply>(&answer.ok()?.ok()?).ok()??;
            picker.options.iter_mut().for_each(|option| option.label = self.0.vault.concealed(&option.label));
            Some((frame, serde_json::json!(picker)))
        })
    }

    /// Sets the last [`picker`](Self::picker) of this frame.
    pub async fn pick(&self, frame: &FrameId, value: String) {
        let Some((backend, ..)) = self.tab().filter(|_| self.is_handed_over()) else { return };
        _ = timeout(PATIENCE, backend.call(frame, PersonPicks::METHOD, &for_person(&PersonPicks { value }))).await;
    }

    /// Goes back in the tab's history.
    pub async fn back(&self) {
        let Some((backend, tab, _)) = self.tab().filter(|_| self.is_handed_over()) else { return };
        _ = timeout(PATIENCE, backend.navigate(&tab, Navigation::Back)).await;
    }

    /// Closes a tab that the person opened, which returns them to its opener.
    pub async fn close_tab(&self) {
        let Some((backend, tab, _)) = self.tab().filter(|(.., glance)| glance.is_persons_tab) else { return };
        _ = timeout(PATIENCE, backend.close_tab(&tab)).await;
    }
}
