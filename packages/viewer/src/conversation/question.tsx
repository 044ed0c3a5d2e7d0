import type { Question, ToolCall } from '@turntail/core';
import { Circle, CircleCheck } from 'lucide-react';
import { Omitted } from './omitted.tsx';

function Options({ question: { options, descriptions, answer, chosen = [answer ?? ''] } }: { question: Question }) {
  return (
    options.length > 0 && (
      <ul>
        {options.map((option, index) => (
          <li key={option} aria-current={chosen.includes(option)}>
            {chosen.includes(option) ? <CircleCheck /> : <Circle />}
            <span>
              {option}
              {descriptions?.[index] && <small>{descriptions[index]}</small>}
            </span>
          </li>
        ))}
      </ul>
    )
  );
}

/** What the model asked, the choices that it gave, and the answer. */
export function QuestionCard({ call, mayRun }: { call: ToolCall; mayRun: boolean }) {
  const isWaiting = call.status === 'pending' && mayRun;
  const unanswered = call.proposal && call.status === 'ok' ? 'Approved' : 'Not answered';
  return (
    <>
      {call.questions?.map((question) => {
        const answer = question.answer ?? question.chosen?.join(', ');
        return (
          <div className="question" key={question.question} data-call={call.id} data-waiting={isWaiting}>
            <b>{question.question}</b>
            <Options question={question} />
            <span className="meta">
              {answer ? `Answered: ${answer}` : isWaiting ? 'Waiting for an answer' : unanswered}
            </span>
          </div>
        );
      })}
      <Omitted parts={call.omitted} />
    </>
  );
}
