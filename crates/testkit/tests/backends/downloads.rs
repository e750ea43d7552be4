use std::path::Path;

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures_util::{StreamExt, stream};
use tabhand_backend::{Event, Navigation};
use tabhand_testkit::probe::{Probe, eventually};
use tabhand_testkit::site::Site;

async fn site() -> Site {
    let attachment = [("content-disposition", "attachment; filename=data.bin"), ("content-type", "application/zip")];
    let broken = async move || {
        let cut = async {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            Err(std::io::Error::other("cut"))
        };
        let start = stream::iter([Ok(vec![7; 100_000])]);
        (attachment, [("content-length", "200000")], Body::from_stream(start.chain(stream::once(cut))))
    };
    let of_size = |bytes| get(async move || (attachment, vec![7u8; bytes]));
    Site::with(
        Router::new().route("/broken", get(broken)).route("/large", of_size(2 << 20)).route("/small", of_size(1000)),
    )
    .await
}

async fn download(probe: &mut Probe, url: String) -> Result<std::path::PathBuf, String> {
    probe.backend.navigate(&probe.tab, Navigation::Url(url)).await.unwrap();
    probe.event(|event| if let Event::DownloadEnded { file, .. } = event { Some(file) } else { None }).await
}

async fn is_emptied(folder: &Path) {
    let files = || folder.read_dir().unwrap().flatten().map(|file| file.file_name()).collect::<Vec<_>>();
    eventually(&format!("{:?} are removed", files()), || files().is_empty()).await;
}

#[tokio::test]
async fn a_download_that_breaks_off_leaves_no_file() {
    let site = site().await;
    for backend in crate::backends() {
        eprintln!("{backend:?}");
        let connector = backend.connector().await;
        let mut probe = Probe::open(&*connector).await;
        if probe.backend.capabilities().download {
            let why = download(&mut probe, site.url("/broken")).await.unwrap_err();
            assert!(!why.contains("disk"), "{why}");
            is_emptied(probe.folder.path()).await;
        }
    }
}

/// Runs again in a mount namespace of its own, where the folder is a disk of 256 kB.
#[tokio::test]
async fn a_download_that_fills_the_disk_says_so_and_frees_it() {
    const FOLDER: &str = "TABHAND_TEST_SMALL_DISK";
    let Some(disk) = std::env::var_os(FOLDER) else {
        let folder = tempfile::tempdir().unwrap();
        let mut again = tokio::process::Command::new("unshare");
        again.arg("--mount").args((!nix::unistd::geteuid().is_root()).then_some("--map-root-user"));
        again.args(["sh", "-c", &format!(r#"mount -t tmpfs -o size=256k none "${FOLDER}" && exec "$@""#), "sh"]);
        again.arg(std::env::current_exe().unwrap()).args(["--nocapture", "a_download_that_fills_the_disk"]);
        let status = again.env(FOLDER, folder.path()).status().await.expect("unshare is installed");
        return assert!(status.success());
    };
    let site = site().await;
    for backend in crate::backends() {
        eprintln!("{backend:?}");
        let connector = backend.connector().await;
        let mut probe = Probe::with(&*connector, |options| options.download_dir = disk.clone().into()).await.unwrap();
        if probe.backend.capabilities().download {
            let why = download(&mut probe, site.url("/large")).await.unwrap_err();
            assert!(why.contains("disk that holds the download folder is full"), "{why}");
            is_emptied(Path::new(&disk)).await;
            std::fs::remove_file(download(&mut probe, site.url("/small")).await.unwrap()).unwrap();
        }
    }
}
