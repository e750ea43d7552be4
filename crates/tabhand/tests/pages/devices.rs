//! Emulation and permissions.

use axum::Router;
use tabhand::backend::Permission;
use tabhand::{EmulateOptions, Error, ErrorKind, Task};
use tabhand_testkit::backends::{Backend, connector};
use tabhand_testkit::site::Site;

use crate::support::*;

const RESPONSIVE: &str = "<style>@media (min-width: 500px) { .narrow { display: none } }
    @media (prefers-color-scheme: light) { .dark { display: none } } @media (pointer: fine) { .touch { display: none } }</style>
    <button class=narrow onclick='log(`menu`)'>Menu</button><p class=dark>Night</p><p class=touch>Swipe</p>
    <p id=net>Online</p><script>onoffline = () => net.textContent = 'No network'</script>";

async fn emulate(task: &mut Task, name: &str, value: &str) -> Result<String, Error> {
    Ok(task.emulate(EmulateOptions::default().set(name, value)?).await?.text)
}

#[tokio::test]
async fn one_task_changes_its_device_while_it_runs() {
    let (shared, is_firefox) = (connector().await, Backend::chosen() == Backend::WebDriverFirefox);
    let mut page = Page::on(shared.clone(), settings(), Router::new()).await;
    lacks(page.show(RESPONSIVE).await, "Menu");
    has(emulate(&mut page, "viewport", "390x844").await.unwrap(), "button \"Menu\"");
    page.click_on("Menu").await;
    assert_eq!(page.log().await, "menu");
    if is_firefox {
        fails(emulate(&mut page, "device", "tablet").await, ErrorKind::Unsupported, "cannot emulate a touch screen");
        assert_eq!(page.js("innerWidth").await, 390);
    } else {
        has(emulate(&mut page, "color_scheme", "Dark").await.unwrap(), "+ text \"Night\"");
        has(emulate(&mut page, "device", "Pixel 9").await.unwrap(), "the screen is 412x915, touch, dark");
        has(page.reload().await.unwrap(), "Swipe");
        assert_eq!(page.js("/Android/.test(navigator.userAgent)").await, true);
    }
    has(emulate(&mut page, "offline", "true").await.unwrap(), "offline");
    assert_eq!(page.js("fetch('/html').then(() => 'reached', () => navigator.onLine)").await, false);

    let mut other = Page::on(shared, settings(), Router::new()).await;
    assert_eq!(other.show(RESPONSIVE).await.lines().last(), Some("text \"Online\""));
    assert_eq!(other.js("innerWidth").await, 1280);
    emulate(&mut page, "offline", "false").await.unwrap();
    lacks(emulate(&mut page, "device", "desktop").await.unwrap(), "Menu");
    fails(emulate(&mut page, "location", "200,0").await, ErrorKind::Argument, "latitude,longitude");
}

#[tokio::test]
async fn a_permission_holds_for_its_origin_alone() {
    let (site, mut settings) = (Site::start().await, settings());
    settings.permissions = vec![(Permission::Location, site.url(""))];
    let mut task = Task::new(connector().await, settings);
    assert_eq!(emulate(&mut task, "location", "52.5, 13.25").await.unwrap(), "the screen is 1280x720, at 52.5,13.25");
    let url = site.page(
        "<button onclick='navigator.geolocation.getCurrentPosition((it) => this.after(`Lat ${it.coords.latitude}`))'>Go</button>",
    );
    task.navigate(&url).await.unwrap();
    lacks(task.click("button", &Default::default()).await.unwrap(), "denied");
    let mut shown = tabhand::WaitOptions::default();
    shown.text = Some("Lat 52.5".into());
    task.wait(&shown).await.unwrap();
    task.navigate(&url.replacen("127.0.0.1", "localhost", 1)).await.unwrap();
    has(task.click("button", &Default::default()).await.unwrap(), "asked for the location, and was denied");
}
