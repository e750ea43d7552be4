// The flags of a raw node. The bits are those of `Flags` in the snapshot crate.

export const CHECKED = 1;
export const MIXED = 2;
export const EXPANDED = 4;
export const COLLAPSED = 8;
export const SELECTED = 16;
export const PRESSED = 32;
export const DISABLED = 64;
export const READONLY = 128;
export const REQUIRED = 256;
export const INVALID = 512;
export const FOCUSED = 1024;
export const CURRENT = 2048;
export const FILLED = 4096;
export const COVERED = 8192;
export const MODAL = 1 << 14;
export const ACTS = 1 << 15;
export const JOINED = 1 << 16;
export const SPACED = 1 << 17;
export const LABEL = 1 << 18;
export const LIVE = 1 << 19;
export const SCROLLS = 1 << 20;
export const ON_SCREEN = 0;
export const ABOVE = 1 << 21;
export const BELOW = 1 << 22;
export const DRAGGABLE = 1 << 23;
/** It holds more rows or lines than it draws. */
export const PARTIAL = 1 << 24;
export const ASCENDING = 1 << 25;
export const DESCENDING = 1 << 26;
export const SEEMS_SELECTED = 1 << 27;
export const SEEMS_DISABLED = 1 << 28;
export const ON_HOVER = 1 << 29;
/** A view only counts it. */
export const SECONDARY = 1 << 30;
