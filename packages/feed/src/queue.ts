/** Carries values from a producer to a consumer that asks for them one at a time. */
export class Queue<T> {
  #values: T[] = [];
  readonly #waiting: { resolve(result: IteratorResult<T, undefined>): void; reject(error: unknown): void }[] = [];
  #ending?: { error?: unknown };

  /** How many values have not been taken. */
  get length(): number {
    return this.#values.length;
  }

  push(value: T): void {
    if (this.#ending) return;
    const waiter = this.#waiting.shift();
    if (waiter) waiter.resolve({ done: false, value });
    else this.#values.push(value);
  }

  /** Drops the values that have not been taken. */
  clear(): void {
    this.#values = [];
  }

  /** Ends the queue at once. With an error, the consumer's next request rejects. */
  end(error?: unknown): void {
    if (this.#ending) return;
    this.#ending = { error };
    this.clear();
    for (const { resolve, reject } of this.#waiting.splice(0)) this.next().then(resolve, reject);
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    if (this.#values.length) return { done: false, value: this.#values.shift() as T };
    if (!this.#ending) return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
    const { error } = this.#ending;
    this.#ending = {};
    if (error !== undefined) throw error;
    return { done: true, value: undefined };
  }
}
