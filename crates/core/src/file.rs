//! Writes the files that users keep: flows, baselines and reports.

use std::io::{self, Write};
use std::path::Path;

/// Writes a file and its folders. A reader, or a crash, finds the old content or the new, never a part.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    // Made as any file is, not with a temporary file's narrow permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(content)?;
    file.persist(&path)?;
    Ok(())
}
