//! The picture of a page as it was when its baseline was written, which the report shows beside the page as it is.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tabhand_backend::Rect;
use tabhand_core::inspect::{self, Shot};
use tabhand_snapshot::Node;

use crate::line::Line;

const VERSION: u32 = 1;
const FOLDER: &str = "pictures";
const NOT_COMMITTED: &str = "# Masks do not reach these pictures. Remove this file to commit them.\n*\n";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Before {
    tabhand_picture: u32,
    /// The [`fingerprint`] of the baseline that it shows.
    baseline: String,
    /// How far down the page it begins.
    pub top: f64,
    /// For each line of the baseline.
    pub places: Vec<Whereabouts>,
    /// PNGs in Base64, from the top down.
    strips: Vec<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Whereabouts {
    /// A text has no element to measure.
    Unknown,
    Outside,
    At(Rect),
}

/// FNV-1a, which is the same in every release.
pub(crate) fn fingerprint(lines: &[Line]) -> String {
    let bytes = lines.iter().flat_map(|line| (line.written() + "\n").into_bytes());
    format!(
        "{:016x}",
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, it| (hash ^ u64::from(it)).wrapping_mul(0x100_0000_01b3))
    )
}

pub(crate) fn path_beside(baseline: &Path) -> PathBuf {
    baseline.with_file_name(FOLDER).join(baseline.file_name().unwrap_or_default()).with_extension("json")
}

impl Before {
    pub fn new(baseline: String, shot: &Shot, nodes: &[Option<Node>]) -> Self {
        let place = |node: &Option<Node>| match node.as_ref().and_then(|node| node.handle) {
            Some(handle) => shot.boxes.get(&handle).map_or(Whereabouts::Outside, |rect| Whereabouts::At(*rect)),
            None => Whereabouts::Unknown,
        };
        let strips = shot.strips.iter().map(|png| BASE64_STANDARD.encode(png)).collect();
        Self { tabhand_picture: VERSION, baseline, top: shot.top, places: nodes.iter().map(place).collect(), strips }
    }

    /// `None` if there is none that shows just these lines, as after someone else's update.
    pub fn read(baseline: &Path, lines: &[Line]) -> Option<Self> {
        let before: Self = serde_json::from_slice(&std::fs::read(path_beside(baseline)).ok()?).ok()?;
        (before.tabhand_picture == VERSION && before.baseline == fingerprint(lines)).then_some(before)
    }

    pub fn write(&self, baseline: &Path) -> std::io::Result<()> {
        let path = path_beside(baseline);
        if path.parent().is_some_and(|folder| !folder.exists()) {
            inspect::write_whole(&path.with_file_name(".gitignore"), NOT_COMMITTED.as_bytes())?;
        }
        inspect::write_whole(&path, &serde_json::to_vec(self)?)
    }

    pub fn strips(&self) -> Vec<Vec<u8>> {
        self.strips.iter().map_while(|strip| BASE64_STANDARD.decode(strip).ok()).collect()
    }
}
