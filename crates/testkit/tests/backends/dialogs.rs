use tabhand_backend::Event;
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

#[tokio::test]
async fn a_prompt_names_the_frame_that_raised_it() {
    let site = Site::start().await;
    let asks = "<script>onmessage = () => prompt()</script>";
    let framed = site.page(asks).replace("127.0.0.1", "localhost");
    let page = site.page(&format!("{asks}<iframe src='{framed}'></iframe>"));
    for backend in crate::backends() {
        let connector = backend.connector().await;
        let mut probe = Probe::open(&*connector).await;
        let is_known = probe.backend.capabilities().pushed_events;
        probe.visit(&page).await;
        for (window, url) in [("frames[0]", &framed), ("window", &page)] {
            probe.value(&format!("void setTimeout(() => {window}.postMessage(0, '*'), 200)")).await;
            let dialog = probe.event(|event| match event {
                Event::DialogOpened { dialog, .. } => Some(dialog),
                _ => None,
            });
            assert_eq!(dialog.await.frame_url.as_ref(), is_known.then_some(url), "{backend:?}");
            probe.backend.answer_dialog(&probe.tab, false, None).await.unwrap();
        }
    }
}
