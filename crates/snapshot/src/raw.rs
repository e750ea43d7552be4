//! The page script's flat list of nodes.

use serde::Deserialize;

use crate::{Details, Flags, Handle, Node};

/// Deeper nodes become siblings, which bounds both recursion and indentation.
const MAX_DEPTH: usize = 40;

/// The nodes of one document as the page script sends them: `[depth, role, name, flags, id?, details?]` each.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct RawNodes(Vec<RawNode>);

#[derive(Debug, Clone, Deserialize)]
struct RawNode {
    depth: usize,
    role: Role,
    name: String,
    flags: Flags,
    #[serde(default)]
    id: u32,
    #[serde(default)]
    details: Option<Box<Details>>,
}

/// One of a fixed set of words, so that no page text is ever printed as a role.
#[derive(Debug, Clone, Copy)]
struct Role(&'static str);

/// The most frequent come first.
const ROLES: &str = "text link listitem cell row list button generic heading img code option gap columnheader clickable \
    textbox checkbox alert alertdialog application article audio banner canvas combobox complementary contentinfo dialog \
    form grid gridcell group iframe listbox log main map menu menubar menuitem menuitemcheckbox menuitemradio meter more \
    navigation progressbar radio radiogroup region rowheader search searchbox slider spinbutton status switch tab table \
    tablist tabpanel toolbar tooltip tree treegrid treeitem video";

/// The role of this name, if a snapshot can show one.
pub fn known_role(name: &str) -> Option<&'static str> {
    static WORDS: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| ROLES.split(' ').collect());
    WORDS.iter().copied().find(|role| *role == name)
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Name<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);
        Name::deserialize(deserializer).map(|Name(name)| Self(known_role(&name).unwrap_or("group")))
    }
}

impl RawNodes {
    /// Nests the nodes under one wrapper. `document` goes into their handles.
    pub fn nest(self, document: u32) -> Node {
        let mut open = vec![Node { role: "generic", ..Node::default() }];
        let close_to = |open: &mut Vec<Node>, depth: usize| {
            while open.len() > depth + 1
                && let Some(done) = open.pop()
                && let Some(parent) = open.last_mut()
            {
                parent.children.push(done);
            }
        };
        let mut holder_depth = usize::MAX;
        for raw in self.0 {
            // Text stays below its node at any depth, so that it is known to repeat that node's name.
            let is_held_text = raw.role.0 == "text" && raw.depth > holder_depth;
            close_to(&mut open, raw.depth.min(MAX_DEPTH + usize::from(is_held_text)));
            if !is_held_text {
                holder_depth = if raw.role.0 == "text" { usize::MAX } else { raw.depth };
            }
            let handle = (raw.id != 0).then_some(Handle::Node { document, id: raw.id });
            let RawNode { role: Role(role), name, flags, details, .. } = raw;
            open.push(Node { role, name, flags, handle, details, children: Vec::new() });
        }
        close_to(&mut open, 0);
        open.pop().unwrap_or_default()
    }
}
