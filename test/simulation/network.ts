import type { Order, Report } from '@crewbus/protocol';
import type { Random } from './random.ts';

export type Packet = Order | Report;

/** Delivers in any order. With a fault rate, it also loses messages and repeats them. */
export class Network {
  private packets: Packet[] = [];

  constructor(private readonly random: Random) {}

  get isEmpty(): boolean {
    return this.packets.length === 0;
  }

  send(packet: Packet): void {
    this.packets.push(packet);
  }

  take(faultRate: number): Packet | undefined {
    if (this.isEmpty) return undefined;
    const at = this.random.between(0, this.packets.length - 1);
    if (this.random.chance(faultRate)) return this.packets[at];
    const [packet] = this.packets.splice(at, 1);
    return this.random.chance(faultRate) ? undefined : packet;
  }

  wipe(): void {
    this.packets = [];
  }
}
