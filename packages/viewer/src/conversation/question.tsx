import type { ToolCall } from '@turntail/core';
import { Omitted } from './omitted.tsx';

/** What the model asked, the choices that it gave, and the answer. */
export const QuestionCard = ({ call }: { call: ToolCall }) => (
  <>
    {call.questions?.map(({ question, options, answer }) => (
      <div className="question" key={question}>
        <b>{question}</b>
        <ul>
          {options.map((option) => (
            <li key={option} aria-current={option === answer}>
              {option}
            </li>
          ))}
        </ul>
        <span className="meta">
          {answer ? `Answered: ${answer}` : call.status === 'pending' ? 'Waiting for an answer' : 'Not answered'}
        </span>
      </div>
    ))}
    <Omitted parts={call.omitted} />
  </>
);
