<?php

declare(strict_types=1);

namespace Fixloop;

use PHPUnit\Event\Code\Test;
use PHPUnit\Event\Code\TestMethod;
use PHPUnit\Event\Code\Throwable;
use PHPUnit\Event\Event;
use PHPUnit\Event\Telemetry\HRTime;
use PHPUnit\Event\TestSuite\TestSuite;
use PHPUnit\Event\Tracer\Tracer;
use PHPUnit\Runner\TestSuiteSorter;
use PHPUnit\TestRunner\TestResult\Facade as Results;
use PHPUnit\TextUI\Configuration\Registry;
use PHPUnit\Util\ExcludeList;

/** Records a run of PHPUnit 10 or later. Events are told by name, as each version has its own set. */
final class PhpUnitTracer implements Tracer
{
    private const POLICIES = [
        'risky', 'warning', 'incomplete', 'skipped', 'notice', 'deprecation',
        'phpunitWarning', 'phpunitNotice', 'phpunitDeprecation',
    ];

    /** The methods of PHPUnit's result that list PHP's diagnostics, less those that the project ignores. */
    private const DIAGNOSTICS = [
        'errors' => 'error',
        'warnings' => 'warning',
        'phpWarnings' => 'warning',
        'notices' => 'notice',
        'phpNotices' => 'notice',
        'deprecations' => 'deprecation',
        'phpDeprecations' => 'deprecation',
    ];

    private ?TestSuite $class = null;
    private string $current = '';
    private ?HRTime $since = null;
    private bool $inHook = false;
    private bool $stopped = false;

    public function trace(Event $event): void
    {
        [$subject, $name] = array_slice(explode('\\', $event::class), -2);
        match ($subject) {
            'Test' => $this->onTest($name, $event),
            'TestSuite' => $this->onSuite($name, $event),
            default => $this->onRunner("$subject\\$name", $event),
        };
    }

    private function onRunner(string $name, Event $event): void
    {
        match ($name) {
            'TestRunner\ExecutionStarted' => $this->begin($event->testSuite()),
            'TestRunner\ExecutionAborted' => $this->stopped = true,
            'TestRunner\WarningTriggered' => Recorder::write('issue', ['text' => $event->message()]),
            'TestRunner\DeprecationTriggered' => $this->remark('phpunitDeprecation', $event),
            'TestRunner\NoticeTriggered' => $this->remark('phpunitNotice', $event),
            'Application\Finished' => $this->end($event->shellExitCode()),
            default => null,
        };
    }

    private function onSuite(string $name, Event $event): void
    {
        if ($name === 'Skipped') {
            $tests = $this->leaves($event->testSuite());
            Recorder::write('bypassed', ['status' => 'skipped', 'text' => $event->message(), 'tests' => $tests]);
        }
        if (in_array($name, ['Started', 'Finished'], true) && $event->testSuite()->isForTestClass()) {
            $this->class = $name === 'Started' ? $event->testSuite() : null;
            $this->current = '';
            Recorder::write('entered', ['test' => Describe::method($this->class?->name() ?? '')]);
        }
    }

    private function onTest(string $name, Event $event): void
    {
        match ($name) {
            'PreparationStarted' => $this->start($event, true),
            'Prepared' => $this->inHook = false,
            'AfterTestMethodErrored', 'AfterTestMethodFailed' => $this->inHook = true,
            'Failed', 'Errored', 'AttemptFailed', 'AttemptErrored' => $this->fail(lcfirst($name), $event),
            'Skipped' => $this->mark('skipped', $event, $event->message()),
            'MarkedIncomplete' => $this->mark('incomplete', $event, $event->throwable()->message()),
            'ConsideredRisky' => $this->mark('risky', $event, $event->message()),
            'WarningTriggered', 'PhpWarningTriggered' => $this->warn($event),
            'PrintedUnexpectedOutput' => Recorder::write('printed', ['text' => $event->output()]),
            'Finished' => $this->finish($event),
            'BeforeFirstTestMethodErrored', 'BeforeFirstTestMethodFailed' => $this->breakClass($event, $this->class),
            'AfterLastTestMethodErrored', 'AfterLastTestMethodFailed' => $this->breakClass($event, null),
            'PhpunitErrorTriggered' => $this->complain('broken', $event),
            'PhpunitWarningTriggered' => $this->complain('issue', $event),
            'PhpunitDeprecationTriggered' => $this->remark('phpunitDeprecation', $event),
            'PhpunitNoticeTriggered' => $this->remark('phpunitNotice', $event),
            default => null,
        };
    }

    private function begin(TestSuite $all): void
    {
        if (Recorder::listing()) {
            Recorder::write('listed', ['tests' => $this->leaves($all)]);
            exit(0);
        }
        Launcher::restoreArguments();
        ExcludeList::addDirectory(__DIR__);
        $settings = Registry::get();
        $is = fn (string $setting): bool => method_exists($settings, $setting) && $settings->$setting();
        $fails = fn (string $kind): bool => ($is("failOn$kind") || $is('failOnAllIssues')) && !$is("doNotFailOn$kind");
        $random = $settings->executionOrder() === TestSuiteSorter::ORDER_RANDOMIZED;
        // Until they had a setting, PHPUnit's own warnings always failed the run.
        $always = method_exists($settings, 'failOnPhpunitWarning') ? [] : ['phpunitWarning'];
        $known = implode('|', [...self::POLICIES, 'AllIssues', 'EmptyTestSuite']);
        $others = preg_grep("/^failOn(?!($known)$)/i", get_class_methods($settings));
        Recorder::write('began', [
            'planned' => $all->count(),
            'failOn' => [...array_filter(self::POLICIES, $fails), ...$always],
            'checked' => $settings->extensionBootstrappers() !== [] || array_filter($others, $is) !== [],
            'seed' => $random ? (string) $settings->randomOrderSeed() : null,
        ]);
    }

    private function end(int $exit): void
    {
        $result = Results::result();
        foreach (self::DIAGNOSTICS as $list => $kind) {
            foreach (method_exists($result, $list) ? $result->$list() : [] as $issue) {
                $first = current($issue->triggeringTests());
                Recorder::write('diagnostic', [
                    'status' => $kind,
                    'text' => $issue->description(),
                    'file' => $issue->file(),
                    'line' => $issue->line(),
                    'test' => $first ? $this->describe($first['test']) : null,
                    'shared' => count($issue->triggeringTests()) > 1,
                ]);
            }
        }
        Recorder::write('ended', ['exit' => $exit, 'stopped' => $this->stopped]);
    }

    /** A test that is skipped for a dependency, or dies in a process of its own, has an outcome and no start. */
    private function start(Event $event, bool $preparing = false): void
    {
        if ($preparing || $event->test()->id() !== $this->current) {
            $this->current = $event->test()->id();
            $this->since = $event->telemetryInfo()->time();
            $this->inHook = $preparing;
            Recorder::write('started', ['test' => $this->describe($event->test())]);
        }
    }

    private function finish(Event $event): void
    {
        $this->start($event);
        $elapsed = $event->telemetryInfo()->time()->seconds() - $this->since->seconds()
            + ($event->telemetryInfo()->time()->nanoseconds() - $this->since->nanoseconds()) / 1e9;
        Recorder::write('finished', ['seconds' => max(0, $elapsed), 'assertions' => $event->numberOfAssertionsPerformed()]);
        $this->current = '';
    }

    private function mark(string $status, Event $event, string $reason): void
    {
        $this->start($event);
        Recorder::write('outcome', ['status' => $status, 'text' => $reason]);
    }

    private function warn(Event $event): void
    {
        $ignored = $event->wasSuppressed() || (method_exists($event, 'ignoredByBaseline') && $event->ignoredByBaseline());
        if (!$ignored && $event->test()->id() === $this->current) {
            Recorder::write('outcome', ['status' => 'warned', 'text' => $event->message()]);
        }
    }

    private function fail(string $status, Event $event): void
    {
        $this->start($event);
        $thrown = $this->thrown($event->throwable());
        if (method_exists($event, 'hasComparisonFailure') && $event->hasComparisonFailure()) {
            $thrown[0] += Describe::sides($event->comparisonFailure()->expected(), $event->comparisonFailure()->actual());
        }
        Recorder::write('outcome', ['status' => $status, 'thrown' => $thrown, 'hook' => $this->inHook]);
    }

    private function breakClass(Event $event, ?TestSuite $notRun): void
    {
        Recorder::write('broken', [
            'test' => Describe::method($event->testClassName()),
            'tests' => $notRun ? $this->leaves($notRun) : [],
            'thrown' => $this->thrown($event->throwable()),
        ]);
    }

    private function complain(string $type, Event $event): void
    {
        Recorder::write($type, ['test' => $this->describe($event->test()), 'text' => $event->message()]);
    }

    private function remark(string $kind, Event $event): void
    {
        $test = method_exists($event, 'test') ? $this->describe($event->test()) : null;
        Recorder::write('diagnostic', ['status' => $kind, 'text' => $event->message(), 'test' => $test]);
    }

    /** @return list<array<string, mixed>> */
    private function thrown(Throwable $error): array
    {
        $chain = [];
        for ($depth = 0; $error !== null && $depth <= Describe::MOST_CAUSES; $depth++) {
            // The difference that a phpt found is only in its description.
            $isPhpt = str_ends_with($error->className(), 'PhptAssertionFailedError');
            $chain[] = [
                'class' => $error->className(),
                'message' => Describe::message($isPhpt ? $error->description() : $error->message(), $depth),
                'stack' => Recorder::cut($error->stackTrace(), Describe::LONGEST_CAUSE),
            ];
            $error = $error->hasPrevious() ? $error->previous() : null;
        }
        return $chain;
    }

    /** @return list<array<string, mixed>> */
    private function leaves(TestSuite $suite): array
    {
        return array_map($this->describe(...), $suite->tests()->asArray());
    }

    /** @return array<string, mixed> */
    private function describe(Test $test): array
    {
        if (!$test instanceof TestMethod) {
            return ['file' => $test->file(), 'method' => basename($test->file())];
        }
        $needs = [];
        foreach ($test->metadata()->isDepends() as $on) {
            $needs[] = $on->className() . '::' . ($on->isDependsOnMethod() ? $on->methodName() : 'class');
        }
        $data = $test->testData();
        $key = $data->hasDataFromDataProvider() ? $data->dataFromDataProvider()->dataSetName() : null;
        return Describe::method($test->className(), $test->methodName()) + [
            'dataSet' => $key === null ? '' : ' with data set ' . (is_int($key) ? "#$key" : "\"$key\""),
            'needs' => $needs,
        ];
    }
}
