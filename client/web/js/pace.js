/** All that sets a speed or a delay, in seconds. */
export const PACE = {
  move: 0.2, // A piece's flight.
  gather: 0.45, // Bets sliding to the pot.
  flip: 0.24, // Turning a card over.
  hold: 1 / 40, // A hold that names no time.
  longest: 5, // The most that one motion may ask for.
  longestFrame: 0.05, // After a stall, motions go on from where they were.
  backlog: 3, // With more than this waiting in later scenes, all plays faster.
  press: 0.5, // A finger that stays this long is reading, not picking.
  reaction: 0.5, // Input this soon after the choices changed may be meant for the old ones.
  alert: 5, // How long an alert covers the prompt.
  reading: 8, // How long a tip, or the detail of a card that was played, stays up.
  nextView: 2, // How often the big screen asks what to show.
  warning: 10, // A clock with less than this left is urgent.
  firstRetry: 0.25, // The wait before reconnecting, which doubles…
  lastRetry: 5, // …up to this.
  silence: 20, // A connection that is quiet for this long is pinged…
  answer: 4, // …and has this long to answer.
};
