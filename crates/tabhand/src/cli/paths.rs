//! Paths as they are written into a file that is kept with a project.

use std::path::Path;

/// The way from a folder to a file, with `/` on every system. Across two drives it is the file's whole path.
pub fn path_from(folder: &Path, file: &Path) -> String {
    let whole = |path: &Path| {
        let path = std::path::absolute(Path::new(".").join(path)).unwrap_or(path.into());
        // The folder may not exist yet.
        let real = path.ancestors().find_map(|it| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?)));
        real.unwrap_or(path).components().map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
    };
    let (from, to): (Vec<String>, Vec<String>) = (whole(folder), whole(file));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    if shared == 0 {
        return std::path::absolute(file).unwrap_or(file.into()).to_string_lossy().into();
    }
    [vec!["..".into(); from.len() - shared], to[shared..].to_vec()].concat().join("/")
}
