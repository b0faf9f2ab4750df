/** The tried releases of PoCL before 7. */
export const OLDER: readonly string[] = ["3.1", "5.0"];
