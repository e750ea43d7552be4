//! Writes the protocol as TypeScript declarations, and checks that the committed ones are fresh.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

const HEADER: &str =
    "// Do not edit. `UPDATE_PROTOCOL=1 cargo test --workspace --lib protocol` writes this from src/protocol.

declare namespace Protocol {
type Selector = { kind: 'css' | 'xpath' | 'id' | 'testid' | 'column', text: string }
  | { kind: 'item', text: { words: string, place: string } };
type Rect = { x: number, y: number, width: number, height: number };
/** A request about one element. */
type On<T> = T & { id: number };
/** A field that may be null may also be left out. */
type Sparse<T> = { [K in keyof T as null extends T[K] ? never : K]: T[K] } & Partial<T>;
";

const FLAGS_HEADER: &str =
    "// Do not edit. `UPDATE_PROTOCOL=1 cargo test --workspace --lib protocol` writes this from `Flags` in the snapshot crate.

/** Neither above nor below. */
export const ON_SCREEN = 0;
";

#[derive(Default)]
pub(super) struct Declarations {
    config: Config,
    types: BTreeMap<String, String>,
    methods: Vec<String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() && !self.types.contains_key(&T::ident(&self.config)) {
            let declaration = format!("{}{}", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.types.insert(T::ident(&self.config), declaration.replace("Record<string, never>", "{}"));
            T::visit_dependencies(self);
        }
    }
}

impl Declarations {
    pub fn method<Request: TS + 'static, Reply: TS + 'static>(&mut self, name: &str, is_on_element: bool) {
        self.visit::<Request>();
        self.visit::<Reply>();
        let (request, reply) = (Request::name(&self.config), Reply::name(&self.config));
        let request = if is_on_element { format!("On<{request}>") } else { request };
        self.methods.push(format!("  {name}: (request: {request}) => {reply} | Promise<{reply}>;"));
    }
}

#[test]
fn the_page_scripts_declarations_are_fresh() {
    let mut file = Declarations::default();
    super::declare_methods(&mut file);
    file.visit::<super::Refusal>();
    let types = file.types.into_values().collect::<Vec<_>>().join("\n");
    let text = format!("{HEADER}{types}\n\ninterface Methods {{\n{}\n}}\n}}\n", file.methods.join("\n"));
    assert_fresh("page/protocol.d.ts", &text);
}

#[test]
fn the_page_scripts_flags_are_fresh() {
    let constant = |(name, bit): &(&str, u32)| format!("export const {name} = 1 << {};\n", bit.trailing_zeros());
    let constants: String = tabhand_snapshot::Flags::ALL.iter().map(constant).collect();
    assert_fresh("page/dom/flags.js", &format!("{FLAGS_HEADER}{constants}"));
}

fn assert_fresh(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_PROTOCOL").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "{file} is stale. Its first line says how to write it.");
}
