//! The commands that work by points of the last screenshot, or hold keys.

use std::time::Duration;

use tabhand_core::{DragOptions, Error, ErrorKind, Mouse, Result};

use crate::Output;
use crate::tool::Call;

fn on_screen(call: &Call<'_>, point: (f64, f64)) -> Result<(f64, f64)> {
    call.memory.framing.to_screen(point, call.task.settings().viewport)
}

/// With no point, it is the middle of the screen.
async fn mouse(call: Call<'_>, mouse: Mouse) -> Result<Output> {
    let (given, screen) = (call.arguments, call.task.settings().viewport);
    let point = match given.number("x").zip(given.number("y")) {
        Some(point) => on_screen(&call, point)?,
        None => (f64::from(screen.width / 2), f64::from(screen.height / 2)),
    };
    Ok(call.task.mouse(mouse, point).await?.into())
}

pub(crate) async fn down(call: Call<'_>) -> Result<Output> {
    mouse(call, Mouse::Down).await
}

pub(crate) async fn up(call: Call<'_>) -> Result<Output> {
    mouse(call, Mouse::Up).await
}

pub(crate) async fn wheel(call: Call<'_>) -> Result<Output> {
    let [right, down] = ["right", "down"].map(|way| call.arguments.number(way).unwrap_or_default().clamp(-1e6, 1e6));
    mouse(call, Mouse::Wheel(right, down)).await
}

pub(crate) async fn drag_path(call: Call<'_>) -> Result<Output> {
    let wrong = || Error::new(ErrorKind::Argument, "points is a list of two or more, each as x,y.");
    let point = |text: &String| {
        let (x, y) = text.split_once(',').and_then(|(x, y)| x.parse().ok().zip(y.parse().ok())).ok_or_else(wrong)?;
        on_screen(&call, (x, y))
    };
    let points = call.arguments.list("points").iter().map(point).collect::<Result<Vec<_>>>()?;
    let (from, rest) = points.split_first().ok_or_else(wrong)?;
    let mut options = DragOptions::default();
    (options.from, options.modifiers) = (Some(*from), call.arguments.list("modifiers").into());
    options.path = rest.iter().map(|(x, y)| (x - from.0, y - from.1)).collect();
    Ok(call.task.drag("", &options).await?.into())
}

pub(crate) async fn hold_keys(call: Call<'_>) -> Result<Output> {
    let time = Duration::try_from_secs_f64(call.arguments.number("seconds").unwrap_or_default());
    let time = time.map_err(|_| Error::new(ErrorKind::Argument, "a key is held for 0 to 30 seconds."))?;
    Ok(call.task.hold_keys(call.arguments.list("keys"), time).await?.into())
}
