/** The results of `clbench app`. */
import type { Result } from "../../base/result.ts";

export const APP_PROCESS = "app/process";
/** The ids of launches go on with the kernel's name. */
export const APP_KERNELS = "app/kernels";
/** The ids of builds that went wrong go on with a digest of the program. */
export const APP_BUILDS = "app/builds";
/** The title of the chart of `app/process`. */
export const TIME_CHART = "Where the program's time goes";

export const isOfLaunch = ({ id }: Result): boolean => id.startsWith(`${APP_KERNELS}/`);

export const isOfBuild = ({ id }: Result): boolean => id.startsWith(`${APP_BUILDS}/`);

/** Whether some results are those of a program or of a replay, and no others. */
export const areOfApp = (results: readonly Result[]): boolean =>
  results.length > 0 &&
  results.every((each) => each.id === APP_PROCESS || isOfLaunch(each) || isOfBuild(each));
