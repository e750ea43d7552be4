//! `browser_vision`: a screenshot is taken, fitted, saved, and shown to a model or to the caller.

use tabhand_core::{Area, Error, ErrorKind, Reply, Result, quote};

use crate::tool::{Call, Caller};
use crate::vision::{Fitted, Framing, Limit, Region, fit};
use crate::{Output, Picture};

pub(crate) async fn look(mut call: Call<'_>) -> Result<Output> {
    let given = call.arguments;
    let area = match given.owned("ref") {
        Some(target) => Area::Element(target),
        None if given.flag("full") => Area::Page,
        None => Area::Screen,
    };
    let asked = call.vision.model.as_ref().zip(given.optional("question"));
    let limit = asked.map_or(Limit::STRICTEST, |(model, _)| model.limit());
    let region = given.optional("region").map(Region::parse).transpose()?;
    let (picture, caption) = take(&mut call, &area, region, limit).await?;
    let Some((model, question)) = asked else {
        return Ok(Output { picture: Some(picture), ..Output::text(caption) });
    };
    let answer = model.ask(question, &picture.png).await;
    let answer = answer.map_err(|error| Error::new(error.kind(), format!("{error}\n{caption}")))?;
    // The answer repeats what the page shows, so it is page text too.
    Ok(Output::text(format!("answer: {}\n{caption}", quote(&call.task.mask(answer.trim())))))
}

/// Adds a screenshot to the view of a page that is mostly pixels, if the registry is set to.
pub(crate) async fn illustrate(mut call: Call<'_>, reply: Reply) -> Output {
    let mut output = Output::from(reply);
    if call.vision.auto && call.caller == Caller::Model && output.reply.mostly_pixels && output.reply.dialog.is_none() {
        match take(&mut call, &Area::Screen, None, Limit::STRICTEST).await {
            Ok((picture, caption)) => {
                output.reply.text += &format!("\n{caption}");
                output.picture = Some(picture);
            }
            Err(error) => output.reply.text += &format!("\nno screenshot: {error}"),
        }
    }
    output
}

/// The screen or a region of it, for a model whose points are always in a picture of the whole screen.
pub(crate) async fn picture(mut call: Call<'_>) -> Result<Output> {
    let screen = call.task.settings().viewport;
    let scale = Limit::STRICTEST.scale_for((screen.width, screen.height));
    let region = call.arguments.optional("region").map(Region::parse).transpose()?.map(|it| it.divided_by(scale));
    let (picture, caption) = take(&mut call, &Area::Screen, region, Limit::STRICTEST).await?;
    call.memory.framing = Framing::Shrunk(scale);
    Ok(Output { picture: Some(picture), ..Output::text(caption) })
}

async fn take(call: &mut Call<'_>, area: &Area, region: Option<Region>, limit: Limit) -> Result<(Picture, String)> {
    let mut shot = call.task.screenshot(area).await?;
    let corner = region.map_or((0.0, 0.0), Region::corner);
    let (origin, cut) = ((shot.origin.0 + corner.0, shot.origin.1 + corner.1), shot.cut && region.is_none());
    if !call.arguments.flag("annotate") {
        shot.controls.clear();
    }
    let fitting = tokio::task::spawn_blocking(move || fit(shot, region, limit)).await;
    let Fitted { png, size: (width, height), scale } =
        fitting.map_err(|_| Error::new(ErrorKind::Browser, "the screenshot could not be processed. Try again."))??;
    let path = call.vision.save(&png).map_err(|error| {
        Error::new(ErrorKind::File, format!("the screenshot was not saved: {error}. Have the user check vision.dir."))
    })?;
    call.memory.framing = Framing::new(origin, scale);
    let mut caption = format!("screenshot: {} ({width}x{height}", path.display());
    if scale < 1.0 {
        caption += &format!(", shrunk to {:.0}%", scale * 100.0);
    } else if scale > 1.0 {
        caption += &format!(", enlarged to {:.0}%", scale * 100.0);
    }
    caption += if cut { ", only the start of the page)" } else { ")" };
    Ok((Picture { png, path }, caption))
}
