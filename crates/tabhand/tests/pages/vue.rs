//! Pages that Vue renders, and the widgets of Element Plus.

use serde_json::json;
use tabhand::{ErrorKind, Field, Then};
use tabhand_testkit::backends::connector;
use tabhand_testkit::bundle::app;

use crate::support::*;

/// Opens an app with this template. Its data is also the page's `data`.
async fn open(imports: &str, data: &str, template: &str) -> Page {
    let source = format!(
        "import {{ createApp, reactive }} from 'vue/dist/vue.esm-bundler.js';
        const app = createApp({{ setup: () => (window.data = reactive({data})), template: {} }});
        {imports} app.mount('#root')",
        json!(template)
    );
    let mut page = Page::on(connector().await, settings(), app(&source).await).await;
    page.open("/app").await;
    page
}

#[tokio::test]
async fn a_ref_follows_its_keyed_row_and_is_refused_in_a_reused_one() {
    let row = "<span>Order {{ name }}</span> <button @click='names.splice(at, 1)'>Delete</button>";
    let template = format!(
        "<ul><li v-for='(name, at) in keyed' :key=name>{}</li></ul>
        <ol><li v-for='(name, at) in reused'>{}</li></ol>
        <input aria-label=Note v-model=note><p v-if=note>Noted {{{{ note }}}}.</p>",
        row.replace("names", "keyed"),
        row.replace("names", "reused")
    );
    let data = "{ keyed: ['Ada', 'Ben', 'Cleo'], reused: ['Dan', 'Eve', 'Finn'], note: '' }";
    let mut page = open("", data, &template).await;
    let [ada, eve] = ["Ada", "Eve"].map(|name| ref_after(&page.opened, name, "Delete"));
    page.js("data.keyed.reverse(), data.reused.unshift('Gus')").await;
    page.click_ref(&ada).await.unwrap();
    assert_eq!(page.js("data.keyed.join()").await, "Cleo,Ben");
    // Vue has written Dan into the element that showed Eve.
    let left = match page.click_ref(&eve).await {
        Ok(_) => "Gus,Dan,Finn",
        Err(error) if error.kind() == ErrorKind::Stale => "Gus,Dan,Eve,Finn",
        Err(error) => panic!("{error}"),
    };
    assert_eq!(page.js("data.reused.join()").await, left);
    has(page.fill("Note", "urgent").await.unwrap(), "Noted urgent.");
}

const ELEMENT_PLUS: &str = "
    import { ElButton, ElCheckbox, ElDatePicker, ElDialog, ElInput, ElInputNumber, ElSelect, ElSlider, ElSwitch } from 'element-plus';
    import sheet from 'element-plus/dist/index.css';
    document.head.append(Object.assign(document.createElement('style'), { textContent: sheet }));
    [ElButton, ElCheckbox, ElDatePicker, ElDialog, ElInput, ElInputNumber, ElSelect, ElSlider, ElSwitch].forEach((it) => app.use(it));";

#[tokio::test]
async fn the_widgets_of_element_plus_hand_their_values_to_the_app() {
    let data = "{ name: '', fruit: '', guests: 1, day: '', volume: 0, isQuiet: false, agrees: false, isOpen: false }";
    let template = "
        <el-input aria-label=Name v-model=name />
        <el-select aria-label=Fruit v-model=fruit>
          <el-option v-for=\"it in ['Fig', 'Plum', 'Kiwi']\" :key=it :value=it :disabled=\"it == 'Kiwi'\" /></el-select>
        <el-input-number aria-label=Guests v-model=guests :max=9 />
        <el-date-picker aria-label=Day v-model=day value-format=YYYY-MM-DD />
        <el-slider aria-label=Volume v-model=volume :max=10 style='width: 300px' />
        <el-switch aria-label=Quiet v-model=isQuiet /> <el-checkbox v-model=agrees>Agree</el-checkbox>
        <el-button @click='isOpen = true'>Review</el-button>
        <el-dialog v-model=isOpen title=Booking>{{ name }} takes a {{ fruit }}.</el-dialog>";
    let mut page = open(ELEMENT_PLUS, data, template).await;
    page.type_text("combobox \"Day\"", "2031-04-23", Then::Submit).await.unwrap();
    let fields = [
        ("textbox \"Name\"", "Ada"),
        ("combobox \"Fruit\"", "Plum"),
        ("spinbutton \"Guests\"", "4"),
        ("slider \"Volume\"", "7"),
        ("switch \"Quiet\"", "true"),
        ("checkbox \"Agree\"", "true"),
    ];
    page.fill_form(&fields.map(|(field, value)| Field::new(field, value)), Then::Stay).await.unwrap();
    page.select("combobox \"Fruit\"", &["Kiwi".into()]).await.expect_err("a disabled option is not chosen");
    let review = page.click_on("Review").await;
    has(&review, "dialog \"Booking\"");
    has(review, "Ada takes a Plum.");
    let held = json!({
        "name": "Ada", "fruit": "Plum", "guests": 4, "day": "2031-04-23", "volume": 7,
        "isQuiet": true, "agrees": true, "isOpen": true,
    });
    assert_eq!(page.js("({ ...data })").await, held);
}
