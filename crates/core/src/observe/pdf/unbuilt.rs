//! What a build without the feature `pdf` answers.

use std::sync::Arc;

use tabhand_snapshot::Node;

use super::Observer;
use crate::error::ErrorKind;
use crate::facts::{NoPdf, Remark, Step, Target, invalid};
use crate::observe::files::{Download, FileTables};
use crate::protocol::{Observe, RawPage};

fn not_built<T>() -> Step<T> {
    Err(invalid(ErrorKind::File, "the PDF is not read: this build lacks the feature `pdf`."))
}

impl Observer {
    pub(super) async fn pdf_pages(
        &mut self,
        _: Arc<Vec<u8>>,
        _: u32,
        _: &mut RawPage,
        _: &Observe,
    ) -> Result<Vec<Node>, NoPdf> {
        Err(NoPdf::NotBuilt)
    }

    pub async fn pdf_tables(&mut self, _: &Target, _: Option<&str>) -> Step<FileTables> {
        not_built()
    }

    pub(in crate::observe) async fn downloaded_pdf_tables(
        &mut self,
        _: &Download,
        _: Option<&str>,
    ) -> Step<FileTables> {
        not_built()
    }

    pub(in crate::observe) async fn downloaded_pdf(
        &mut self,
        _: &Download,
        _: Option<&str>,
        _: Option<&str>,
    ) -> Step<(Vec<Node>, Vec<Remark>)> {
        not_built()
    }
}
