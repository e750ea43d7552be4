//! Records as files, for the processes of one machine. A process lives for as long as it has the lock on its own file.
//!
//! `NAME.hold` says who holds a record, and its age is the record's. `NAME.data` is the content.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Claim, Holder, Place, Result};

const SWEEP_EVERY: Duration = Duration::from_secs(600);

pub(crate) struct Folder(Arc<Files>);

struct Files {
    path: PathBuf,
    me: Holder,
    expiry: Duration,
    alive: File,
}

#[derive(Default, Serialize, Deserialize)]
struct Hold {
    holder: Holder,
    is_busy: bool,
}

fn open(path: &Path, creates: bool) -> io::Result<File> {
    File::options().read(true).write(true).create(creates).truncate(false).open(path)
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    outcome.map(Some).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

/// A hold is overwritten in one write of one size, so that a killed process leaves none half written.
fn write(file: &mut File, hold: &Hold) -> io::Result<()> {
    file.rewind()?;
    file.write_all(format!("{:200}", serde_json::json!(hold).to_string()).as_bytes())
}

impl Files {
    fn file(&self, name: &str, ending: &str) -> PathBuf {
        self.path.join(format!("{name}.{ending}"))
    }

    fn is_old(&self, found: &fs::Metadata) -> bool {
        found.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > self.expiry))
    }

    fn lives(&self, id: &str) -> bool {
        open(&self.file(id, "alive"), false).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// A record's hold, which stays locked until the file is dropped.
    fn lock(&self, name: &str, creates: bool) -> io::Result<Option<(File, Hold)>> {
        let Some(file) = unless_missing(open(&self.file(name, "hold"), creates))? else { return Ok(None) };
        file.lock()?;
        if self.is_old(&file.metadata()?) {
            unless_missing(fs::remove_file(self.file(name, "data")))?;
        }
        let hold = serde_json::from_str(&io::read_to_string(&file)?).unwrap_or_default();
        Ok(Some((file, hold)))
    }

    fn is_anothers(&self, hold: &Hold) -> bool {
        hold.holder.id != self.me.id && !hold.holder.id.is_empty()
    }

    fn claim(&self, name: &str, has_copy: bool) -> io::Result<Claim> {
        let locked = self.lock(name, false)?.filter(|_| self.file(name, "data").exists());
        let Some((mut file, hold)) = locked else { return Ok(Claim::Missing) };
        if self.is_anothers(&hold) && self.lives(&hold.holder.id) {
            return Ok(Claim::Held(hold.holder.replica));
        }
        write(&mut file, &Hold { holder: self.me.clone(), is_busy: true })?;
        Ok(match has_copy && hold.holder.id == self.me.id {
            true => Claim::Kept,
            false => Claim::Taken { data: fs::read(self.file(name, "data"))?, was_busy: hold.is_busy },
        })
    }

    fn save(&self, name: &str, data: Option<Vec<u8>>, lets_go: bool) -> io::Result<bool> {
        let Some((mut file, hold)) = self.lock(name, data.is_some())? else {
            return if data.is_some() { Err(io::ErrorKind::NotFound.into()) } else { Ok(false) };
        };
        let has_record = self.file(name, "data").exists();
        if if has_record { hold.holder.id != self.me.id } else { data.is_none() } {
            return Ok(false);
        }
        if let Some(data) = data {
            let mut part = tabhand_platform::private_file_in(tempfile::Builder::new().suffix(".part"), &self.path)?;
            part.write_all(&data)?;
            part.persist(self.file(name, "data"))?;
        }
        let holder = if lets_go { Holder::default() } else { self.me.clone() };
        write(&mut file, &Hold { holder, is_busy: false }).map(|()| true)
    }

    fn forget(&self, name: &str) -> io::Result<()> {
        let _locked = match self.lock(name, false)? {
            Some((file, hold)) if !self.is_anothers(&hold) => file,
            _ => return Ok(()),
        };
        ["data", "hold"]
            .iter()
            .try_for_each(|ending| unless_missing(fs::remove_file(self.file(name, ending))).map(drop))
    }

    /// Removes expired records, and what dead processes left. Any other file is the user's.
    fn sweep(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)?.flatten().filter(|it| it.metadata().is_ok_and(|it| self.is_old(&it))) {
            let is_over = match entry.file_name().to_str().and_then(|name| name.rsplit_once('.')) {
                Some((name, "hold")) => self.lock(name, false)?.is_some() && !self.file(name, "data").exists(),
                Some((id, "alive")) => !self.lives(id),
                Some((name, "part")) => name.starts_with(".tmp"),
                _ => false,
            };
            if is_over {
                unless_missing(fs::remove_file(entry.path()))?;
            }
        }
        Ok(())
    }
}

impl Folder {
    pub async fn open(path: PathBuf, me: Holder, expiry: Duration) -> Result<Self> {
        let alive = tabhand_platform::ensure_private_folder(&path)
            .and_then(|()| open(&path.join(format!("{}.alive", me.id)), true))
            .and_then(|file| file.lock().map(|()| file));
        let alive = alive.map_err(|error| format!("the folder {} cannot be written: {error}", path.display()))?;
        let files = Arc::new(Files { path, me, expiry, alive });
        tokio::spawn(keep_sweeping(Arc::downgrade(&files)));
        Ok(Self(files))
    }

    async fn with<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Files, &str) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (files, name) = (self.0.clone(), name.to_owned());
        let done = tokio::task::spawn_blocking(move || work(&files, &name)).await.map_err(io::Error::other);
        done.flatten().map_err(|error| format!("its folder cannot be used: {error}"))
    }
}

async fn keep_sweeping(files: Weak<Files>) {
    while let Some(files) = files.upgrade() {
        if let Err(why) = Folder(files).with("", |files, _| files.sweep()).await {
            tracing::warn!("expired tasks stay in state.store: {why}");
        }
        tokio::time::sleep(SWEEP_EVERY).await;
    }
}

#[async_trait::async_trait]
impl Place for Folder {
    async fn claim(&self, name: &str, has_copy: bool) -> Result<Claim> {
        self.with(name, move |files, name| files.claim(name, has_copy)).await
    }

    async fn save(&self, name: &str, data: Option<Vec<u8>>, lets_go: bool) -> Result<bool> {
        self.with(name, move |files, name| files.save(name, data, lets_go)).await
    }

    async fn has(&self, name: &str) -> Result<bool> {
        self.with(name, |files, name| Ok(files.lock(name, false)?.is_some() && files.file(name, "data").exists())).await
    }

    async fn forget(&self, name: &str) -> Result<()> {
        self.with(name, Files::forget).await
    }

    async fn leave(&self) {
        _ = self.0.alive.unlock();
        _ = fs::remove_file(self.0.file(&self.0.me.id, "alive"));
    }
}
