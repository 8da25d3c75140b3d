// The script of a page's kind, which reports/pages/page.cpp maps to "entry".
export function draw(main: HTMLElement, data: unknown): void;
