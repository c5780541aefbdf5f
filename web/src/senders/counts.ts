/** How many senders have each status. */
export type SenderCounts = Record<string, number>;

export const totalOf = (counts: SenderCounts) => Object.values(counts).reduce((sum, each) => sum + each, 0);

export const nothingDelivered = (counts: SenderCounts) => totalOf(counts) === (counts.never ?? 0);
