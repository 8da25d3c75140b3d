// A page holds the chart library as a global.
import * as Library from "@observablehq/plot";

export = Library;
export as namespace Plot;
