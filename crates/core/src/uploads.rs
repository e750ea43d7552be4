//! Which files may be given to a page.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tabhand_snapshot::quote;

/// How much of a file is searched for a key.
const SEARCHED_BYTES: u64 = 4 << 20;

/// With anything after them, such as `.bak`, except the ending of a public key.
const KEY_STARTS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "kubeconfig"];
const KEY_ENDINGS: &[&str] =
    &["env", "key", "p8", "p12", "pfx", "jks", "keystore", "keytab", "ppk", "kdbx", "tfstate", "tfvars"];
/// With no ending, or that of a file of settings.
const SETTINGS_STEMS: &[&str] = &["credentials", "secret", "secrets"];
const SETTINGS_ENDINGS: &[&str] = &["", "json", "yaml", "yml", "toml", "ini"];
/// In lower case.
const KEY_MARKS: &[&str] = &[
    "private key-----",
    "private key block-----",
    "private key ----",
    "putty-user-key-file-",
    "age-secret-key-1",
    "aws_secret_access_key=",
    "aws_secret_access_key =",
    "client-key-data:",
];

/// What holds when a model chooses the files. A program's own choice is not second-guessed.
#[derive(Debug, Clone)]
pub struct UploadGuard {
    /// The files and folders in which tabhand keeps its config, its state and what tasks have seen.
    own: Vec<PathBuf>,
    working_dir: Option<PathBuf>,
    /// Shared by clones, since a server is bound after its tasks' settings are made.
    is_served: Arc<AtomicBool>,
}

impl UploadGuard {
    /// A guard that also keeps these files and folders back.
    pub fn new(own: Vec<PathBuf>) -> Self {
        // Desktop apps start their MCP servers in the user's home, or above it.
        let is_too_wide = |folder: &PathBuf| {
            folder.parent().is_none()
                || std::env::home_dir().and_then(real).is_some_and(|home| home.starts_with(folder))
        };
        let working_dir = real(".").filter(|folder| !is_too_wide(folder));
        Self { own, working_dir, is_served: Arc::default() }
    }

    /// From now on the callers are remote, so the working directory is not theirs.
    pub fn leave_working_dir(&self) {
        self.is_served.store(true, Ordering::Relaxed);
    }

    fn default_dir(&self) -> Option<&PathBuf> {
        self.working_dir.as_ref().filter(|_| !self.is_served.load(Ordering::Relaxed))
    }
}

/// The rules of one task.
pub(crate) struct Uploads<'a> {
    /// The folders and files that the user has named.
    pub named: Option<&'a [PathBuf]>,
    pub guard: Option<&'a UploadGuard>,
    pub downloads: Vec<PathBuf>,
    pub holds_secret: &'a dyn Fn(&str) -> bool,
}

impl Uploads<'_> {
    /// Whether nothing but downloads can pass, so that nothing need be told of any other path.
    pub fn has_no_folder(&self) -> bool {
        self.folders().is_some_and(|folders| folders.is_empty())
    }

    /// `None` is any.
    fn folders(&self) -> Option<Vec<PathBuf>> {
        self.named.map(<[_]>::to_vec).or_else(|| Some(self.guard?.default_dir().into_iter().cloned().collect()))
    }

    /// The rest of a sentence that begins with a path.
    pub fn outside(&self) -> String {
        let mut places: Vec<_> = self.folders().iter().flatten().map(|it| quote(&it.to_string_lossy())).collect();
        places.extend(self.named.is_none().then(|| "this task's downloads".into()));
        let advice = "Only the user can add one, in policy.upload_dirs.";
        format!("is outside the folders that uploads may come from ({}). {advice}", places.join(", "))
    }

    /// Why `file`, which is `written` with its links followed, may not go: the rest of a sentence.
    pub fn refusal(&self, written: &Path, file: &Path) -> Option<String> {
        let folders = self.folders()?.into_iter().filter_map(real).filter(|folder| file.starts_with(folder));
        let folder = folders.max_by_key(|folder| folder.components().count());
        let is_download =
            self.downloads.iter().any(|it| it.file_name() == file.file_name() && real(it).as_deref() == Some(file));
        if folder.is_none() && !(is_download && self.named.is_none()) {
            return Some(self.outside());
        }
        let guard = self.guard.filter(|_| self.named.is_none() || folder.as_deref() != Some(file))?;
        let names = [written, file].map(|path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
        let content = Content::of(file);
        let what = match folder.filter(|_| !is_download) {
            Some(folder) if is_hidden(file, &folder) || names[0].starts_with('.') => "is hidden, or in a hidden folder",
            Some(folder) if self.is_in_own_place(guard, file, &folder) || content.is_ours(&names[1]) => {
                "is one of tabhand's own files, or of a browser's profile"
            }
            Some(_) if (self.holds_secret)(&content.text) => "holds a secret",
            _ if content.is_key() || names.iter().any(|name| content.is_named_as_key(name)) => "looks like a key file",
            _ => return None,
        };
        Some(format!("{what}. Only the user can allow it, by naming that very file in policy.upload_dirs."))
    }

    fn is_in_own_place(&self, guard: &UploadGuard, file: &Path, folder: &Path) -> bool {
        let is_temporary = |place: &Path| {
            place.file_name().is_some_and(|name| name.to_string_lossy().starts_with("tabhand-"))
                && place.parent() == real(std::env::temp_dir()).as_deref()
        };
        let is_profile = |place: &Path| ["Local State", "cookies.sqlite"].iter().any(|it| place.join(it).is_file());
        let own: Vec<_> =
            guard.own.iter().cloned().chain([tabhand_platform::files::runtime_folder()]).filter_map(real).collect();
        // A user who names a folder of ours means it.
        let mut places = file.ancestors().take_while(|place| self.named.is_none() || *place != folder);
        places.any(|place| own.iter().any(|own| own == place) || is_temporary(place) || is_profile(place))
    }
}

fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
}

fn is_hidden(file: &Path, folder: &Path) -> bool {
    file.strip_prefix(folder).unwrap_or(file).iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The start of a file. That of anything else is empty.
struct Content {
    bytes: Vec<u8>,
    text: String,
    is_file: bool,
}

impl Content {
    fn of(path: &Path) -> Self {
        let (mut bytes, is_file) = (Vec::new(), path.is_file());
        if is_file {
            _ = File::open(path).and_then(|file| file.take(SEARCHED_BYTES).read_to_end(&mut bytes));
        }
        // Without its zeros, ASCII in UTF-16 reads the same.
        Self { text: String::from_utf8_lossy(&bytes).replace('\0', ""), bytes, is_file }
    }

    fn is_named_as_key(&self, name: &str) -> bool {
        let (stem, endings) = name.split_once('.').unwrap_or((name, ""));
        // Keynote's presentations end in .key too.
        let is_presentation = name.ends_with(".key") && self.bytes.starts_with(b"PK");
        let has_ending = endings.split('.').rfind(|it| !["bak", "backup", "old", "orig", "local"].contains(it));
        self.is_file
            && ((KEY_STARTS.iter().any(|start| name.starts_with(start)) && !name.ends_with(".pub"))
                || (has_ending.is_some_and(|ending| KEY_ENDINGS.contains(&ending)) && !is_presentation)
                || (SETTINGS_STEMS.contains(&stem) && SETTINGS_ENDINGS.contains(&has_ending.unwrap_or_default()))
                || (stem.starts_with("client_secret") && has_ending == Some("json")))
    }

    fn is_key(&self) -> bool {
        // In DER, a key or a PKCS #12 store begins with its version, and a certificate does not.
        let is_binary_key = matches!(
            self.bytes[..],
            [0x30, 0x82, _, _, 2, 1, 0..=3, 2 | 4 | 0x30, ..]
                | [0x30, 0x81, _, 2, 1, 0..=1, 4 | 0x30, ..]
                | [0x30, _, 2, 1, 0..=1, 4 | 0x30, ..]
                | [0xfe, 0xed, 0xfe, 0xed, ..]
        );
        let text = self.text.to_ascii_lowercase();
        // An encrypted one begins with the name of a scheme of PKCS #5.
        let is_encrypted = self.bytes.starts_with(b"0")
            && self.bytes.windows(8).take(12).any(|it| it == b"\x2a\x86\x48\x86\xf7\x0d\x01\x05");
        let is_web_key = text.contains("\"kty\"") && (text.contains("\"d\"") || text.contains("\"k\""));
        is_binary_key || is_encrypted || is_web_key || KEY_MARKS.iter().any(|mark| text.contains(mark))
    }

    /// Wherever it lies, since a command may be told to write it anywhere, and so may another process.
    fn is_ours(&self, name: &str) -> bool {
        let start: String = self.text.chars().filter(|it| it.is_ascii_graphic()).take(80).collect();
        let has = |key: &str| self.text.contains(&format!("\"{key}\""));
        let is_state =
            start.starts_with(r#"{"cookies":["#) || (start.starts_with('{') && has("cookies") && has("origins"));
        let is_archive = start.starts_with(r#"{"log":"#) && start.contains(r#""name":"tabhand""#);
        let is_journal_picture = name.starts_with("run-20") && name.ends_with(".png");
        ["tabhand.toml", "tabhand-check.toml"].contains(&name)
            || name.starts_with("tabhand-screenshot-")
            || ["tabhandflow", "tabhandbaseline", r#"{"tabhand_journal""#].iter().any(|mark| start.starts_with(mark))
            || is_state
            || is_archive
            || is_journal_picture
    }
}
