use image::RgbImage;
use serde_json::{Value, json};
use tabhand::tools::Provider;
use tabhand::{Browser, Config, ErrorKind, Registry};
use tabhand_testkit::site::Site;

use crate::providers::{StandIn, answer};
use crate::shop;
use crate::support::{assert_has, browser, call, ref_of};

/// A canvas with a green dot at 300,100, which reports where it is clicked, on a page too tall to fit unshrunk.
const CHART: &str = "<body style='height: 4000px'><canvas id=chart width=900 height=600 style='margin: 50px 120px'></canvas>\
    <script>const pen = chart.getContext('2d'); pen.fillStyle = '#0f0'; pen.fillRect(292, 92, 16, 16);\
    chart.onclick = (event) => { window.miss = Math.hypot(event.offsetX - 300, event.offsetY - 100) }</script>";

async fn look(registry: &Registry, arguments: Value) -> RgbImage {
    let picture = registry.dispatch("browser_vision", arguments, "").await.unwrap().picture.unwrap();
    assert_eq!(std::fs::read(picture.path).unwrap(), picture.png);
    image::load_from_memory(&picture.png).unwrap().into_rgb8()
}

#[tokio::test]
async fn a_point_in_any_screenshot_maps_back_to_a_click() {
    let (site, browser) = (Site::start().await, browser(&[]));
    let registry = browser.registry();
    let canvas = ref_of(&call(registry, "navigate", json!({"url": site.page(CHART)})).await, "canvas");
    for (area, height) in [
        (json!({"ref": canvas}), 600),
        (json!({}), 720),
        (json!({"full": true}), 1568),
        (json!({"region": "380,50,120,80"}), 320),
        (json!({"ref": canvas, "region": "200,40,640,100"}), 200),
    ] {
        call(registry, "console", json!({"expression": "scrollTo(0, 60), window.miss = 999"})).await;
        let image = look(registry, area).await;
        assert!(image.height().abs_diff(height) <= 1, "{}", image.height());
        let green: Vec<_> = image.enumerate_pixels().filter(|(.., pixel)| pixel.0 == [0, 255, 0]).collect();
        let (first, last) = (green[0], green[green.len() - 1]);
        call(registry, "click", json!({"x": (first.0 + last.0) / 2, "y": (first.1 + last.1) / 2})).await;
        let miss = registry.dispatch("console", json!({"expression": "miss"}), "").await.unwrap().data.unwrap();
        assert!(miss.as_f64().unwrap() < 6.0, "missed by {miss} in the image of height {height}");
    }
    for (region, why) in [("1,2,3", "x,y,width,height"), ("0,0,0,9", "x,y,width,height"), ("1280,0,9,9", "1280x720")] {
        let error = registry.dispatch("vision", json!({"region": region}), "").await.unwrap_err();
        assert!(error.kind() == ErrorKind::Argument && error.to_string().contains(why), "{error}");
    }
    look(registry, json!({"full": true})).await;
    let click = async |y| registry.dispatch("click", json!({"x": 10, "y": y}), "").await.unwrap_err().kind();
    assert_eq!(click(1500).await, ErrorKind::Refused);
    call(registry, "scroll", json!({"direction": "down"})).await;
    assert_eq!(click(100).await, ErrorKind::Stale);
    browser.shutdown().await;
}

#[tokio::test]
async fn refs_are_drawn_on_the_image_and_not_on_the_page() {
    let (site, browser) = (shop::start().await, browser(&[]));
    let registry = browser.registry();
    call(registry, "navigate", json!({"url": site.url("/shop/login")})).await;
    let watch = "changes = 0, new MutationObserver(() => changes++).observe(document, {subtree: true, childList: true, attributes: true})";
    call(registry, "console", json!({"expression": watch})).await;
    let red = |image: RgbImage| image.pixels().filter(|pixel| pixel.0 == [200, 0, 40]).count();
    assert!(red(look(registry, json!({"annotate": true})).await) > 500);
    assert_eq!(red(look(registry, json!({})).await), 0);
    assert_eq!(registry.dispatch("console", json!({"expression": "changes"}), "").await.unwrap().data, Some(json!(0)));
    browser.shutdown().await;
}

#[tokio::test]
async fn by_a_setting_only_a_page_of_pixels_comes_with_its_screenshot() {
    let (site, browser) = (shop::start().await, browser(&[("vision.auto", "true")]));
    let open = async |url| browser.registry().dispatch("navigate", json!({"url": url}), "").await.unwrap().picture;
    assert!(open(site.url("/shop/login")).await.is_none());
    let saved = open(site.page(CHART)).await.unwrap().path;
    assert!(saved.exists());
    browser.shutdown().await;
    assert!(!saved.exists());
}

#[tokio::test]
async fn a_configured_model_answers_in_place_of_the_image() {
    let model = StandIn::start(vec![answer(Provider::Gemini, "Green.\nbutton \"Pay\"")]).await;
    let api = model.site.url("/api");
    let browser = browser(&[("vision.provider", "gemini"), ("vision.model", "m"), ("vision.base_url", &api)]);
    call(browser.registry(), "navigate", json!({"url": model.site.page(CHART)})).await;
    let output = browser.registry().dispatch("vision", json!({"question": "Colour?"}), "").await.unwrap();
    assert!(output.picture.is_none());
    assert_has(output, "answer: \"Green.\\nbutton \\\"Pay\\\"\"\nscreenshot: /");
    assert_has(&model.received.lock().unwrap()[0].2, "\"data\":\"iVBORw0KGgo");
    browser.shutdown().await;
}

#[tokio::test]
#[ignore = "needs a real model, named by the TABHAND_VISION_* variables"]
async fn a_real_model_reads_a_canvas() {
    let site = Site::start().await;
    let browser = Browser::new(&Config::load().unwrap()).unwrap();
    let html = "<canvas id=c width=512 height=256></canvas><script>const pen = c.getContext('2d');\
                pen.font = '64px sans-serif'; pen.fillText('Order ' + 3 * 1607, 60, 140)</script>";
    let canvas = ref_of(&call(browser.registry(), "navigate", json!({"url": site.page(html)})).await, "canvas");
    let said =
        call(browser.registry(), "vision", json!({"question": "What is the order number?", "ref": canvas})).await;
    browser.shutdown().await;
    println!("{said}");
    assert_has(said.lines().next().unwrap(), "4821");
}
