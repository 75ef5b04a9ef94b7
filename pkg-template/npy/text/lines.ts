// Steps through the lines of a table, keeping none of them.
import {refuse} from '../../core/errors.js';
import {Code, Finder, opensQuote, skipBlanks, trimmedEnd} from './characters.js';
import {commentIn, isCommentLine, type Line} from './comments.js';

export interface Source {
  text: string;
  skipRows: number;
  /** What starts a comment: undefined unless the caller chose it, and null for nothing. */
  comments: string | null | undefined;
  /** Undefined until it is known. */
  delimiter: string | undefined;
  /** Whether no line starts with a number, so that one which starts with `#` may be a row. */
  labelled?: boolean;
}

/**
 * A cursor over the lines after the first `skipRows`, without their comments. Blank ones are left out unless they have tabs,
 * and a line goes on past the breaks within a quoted cell.
 */
export class Lines implements Line {
  number = 0;
  start = 0;
  end = 0;
  hasQuote = false;
  /** The last line that `skipRows` skipped. */
  readonly skipped: string;

  private nextStart: number;
  private linesRead = 0;
  private afterRows = false;
  private readonly feeds: Finder;
  private readonly returns: Finder;
  private readonly quotes: Finder;
  private readonly marks: Finder | undefined;

  constructor(readonly source: Source) {
    const {text, skipRows, comments = '#'} = source;
    this.feeds = new Finder(text, '\n');
    this.returns = new Finder(text, '\r');
    this.quotes = new Finder(text, '"');
    this.marks = comments ? new Finder(text, comments) : undefined;
    this.start = this.end = this.nextStart = text[0] === '\ufeff' ? 1 : 0;
    while (this.linesRead < skipRows && this.nextStart < text.length) {
      this.start = this.nextStart;
      this.takeLine();
    }
    this.skipped = this.text;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** Moves to the next line, if there is one. */
  next(): boolean {
    const {text} = this.source;
    while (this.nextStart < text.length) {
      const previous = this.start;
      this.start = this.nextStart;
      this.takeLine();
      this.number = this.linesRead;
      const mark = this.marks ? this.marks.from(this.start) : text.length;
      this.hasQuote = this.quotes.from(this.start) < this.end;
      if (this.hasQuote) this.takeQuotedLines(mark);
      if (mark < this.end) this.dropComment(previous);
      if (skipBlanks(text, this.start, this.end) < this.end || this.text.includes('\t')) return (this.afterRows = true);
    }
    return false;
  }

  private lineEnd(): number {
    return Math.min(this.feeds.from(this.nextStart), this.returns.from(this.nextStart));
  }

  /** Extends the line to the next break. */
  private takeLine(): void {
    const {text} = this.source;
    const end = (this.end = this.lineEnd());
    const isPair =
      end + 1 < text.length && text.charCodeAt(end) === Code.Return && text.charCodeAt(end + 1) === Code.Feed;
    this.nextStart = end + (isPair ? 2 : 1);
    this.linesRead++;
  }

  /** Extends the line until it leaves no quoted cell open. `mark` is the first place where a comment could start. */
  private takeQuotedLines(mark: number): void {
    const {text} = this.source;
    for (let open = this.quotes.from(this.start); open < this.end;) {
      let close = open;
      if (opensQuote(text, open)) {
        close = this.quotes.from(open + 1);
        while (close < text.length && text.charCodeAt(close + 1) === Code.Quote) close = this.quotes.from(close + 2);
      }
      if (close >= this.end) {
        if (!this.startsCell(open) || (mark < open && this.commentBefore(open) !== undefined)) {
          return this.quotes.rewind();
        }
        if (close === text.length || !this.endsCell(close + 1)) {
          refuse(`line ${this.linesRead}: a quote is not closed; within a quoted cell, write a quote twice`);
        }
        while (this.end < close) this.takeLine();
      }
      open = this.quotes.from(close + 1);
    }
  }

  private startsCell(at: number): boolean {
    const {text, delimiter} = this.source;
    return at === this.start || ',;|\t'.includes(text[at - 1]) || (!!delimiter?.trim() && text.endsWith(delimiter, at));
  }

  private endsCell(at: number): boolean {
    const {text, delimiter} = this.source;
    return at === text.length || ',;|\t \r\n'.includes(text[at]) || (!!delimiter && text.startsWith(delimiter, at));
  }

  private commentBefore(end: number): number | undefined {
    const {text, comments, labelled = false} = this.source;
    const line = {number: this.number, text: text.slice(this.start, end)};
    return commentIn(line, comments ?? undefined, labelled, this.afterRows);
  }

  /** `previous` is where the line above starts. */
  private dropComment(previous: number): void {
    const {text, comments} = this.source;
    const neighbours = (): string[] => [
      text.slice(previous, this.start).trimEnd(),
      text.slice(this.nextStart, this.lineEnd()),
    ];
    const isBanner = /^\s*#+ *$/.test(this.text) && (comments || neighbours().some(isCommentLine));
    const at = isBanner ? 0 : this.commentBefore(this.end);
    if (at !== undefined) this.end = trimmedEnd(text, this.start, this.start + at);
  }
}

/** The first line that passes `test`. */
export function findLine(source: Source, test: (line: Lines) => unknown): Lines | undefined {
  const line = new Lines(source);
  while (line.next()) if (test(line)) return line;
}
