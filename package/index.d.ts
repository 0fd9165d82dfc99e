/** One channel over time. `NaN` and `null` are missing values. */
export type Channel = ArrayLike<number | null>;

/** Its channels in the model's order, or by name in any letter case. They have one length, and cases may differ. */
export type Case = readonly Channel[] | Readonly<Record<string, Channel>>;

export interface Prediction {
  label: string;
  /** In the order of the card's classes. */
  probabilities: number[];
  /** Whether the case is unlike the training cases, or `null` if the model cannot tell. */
  unfamiliar: boolean | null;
}

/** What a model file says about itself. */
export interface Card {
  recipe: { method: string; settings: Record<string, string> };
  classes: string[];
  channels: number;
  channel_names: string[] | null;
  /** For a model of windows: their length in steps, and the time from step to step. Give it cases like those. */
  reading: {
    window: { steps: number; stride: number } | null;
    interval: { length: number; in_seconds: boolean } | null;
  } | null;
  training_cases: number;
  validation: { accuracy: number; accuracy_interval: [number, number]; balanced_accuracy: number; basis: string } | null;
  seed: number;
  written_by: string;
}

export interface Model {
  readonly card: Card;
  /** Throws if a case does not have the model's channels. */
  predict(cases: readonly Case[]): Prediction[];
  /** Releases the model's memory now, instead of when it is collected. */
  free(): void;
}

/** Opens a model file that the Serilab page or program saved. Rejects if it is damaged or from a newer Serilab. */
export function loadModel(file: ArrayBuffer | Uint8Array): Promise<Model>;
