"""Waits and feeds in asyncio."""

import asyncio
import contextlib
import io
import threading

from assets import NAMES, StoreTest, put

# isort: split
import aunar


async def show_overdue(store, url):
    with aunar.connect(store, url, documents=["settings"]) as link:
        await link.wait_for_async("settings")
        link.select(prefix="asset/")
        async for change in store.follow_query({"/due": {"$lt": store.document("settings")["/today"]}}):
            for asset in change.entered:
                print(asset.name)


def waiting_threads():
    return [thread for thread in threading.enumerate() if thread.name == "aunar wait"]


class Asyncio(StoreTest):
    def run_async(self, work):
        """No thread may outlast it, and the loop must have nothing to complain of."""
        with self.assertNoLogs("asyncio", "ERROR"), self.assertNoLogs("concurrent.futures"):
            asyncio.run(asyncio.wait_for(work, 120))
            self.eventually(lambda: not waiting_threads())

    def test_the_example(self):
        source = self.open("server.db")
        put(source, "settings", "/today", "2027-01-01")
        put(source, "asset/1", "/due", "2027-06-01")
        put(source, "asset/2", "/due", "2026-06-01")
        url, store, printed = self.serve().url, self.open(), io.StringIO()

        async def work():
            showing = asyncio.create_task(show_overdue(store, url))
            while not printed.getvalue() and not showing.done():
                await asyncio.sleep(0.01)
            store.close()
            await showing

        with contextlib.redirect_stdout(printed):
            self.run_async(work())
        self.assertEqual(printed.getvalue(), "asset/2\n")

    def test_many_waits_leave_the_loop_and_its_pool_free(self):
        store = self.open()

        async def work():
            seen = store.revision()
            self.assertEqual(await store.wait_async(seen, 0.01), seen)
            revisions = asyncio.gather(*(store.wait_async(seen) for _ in range(40)))
            changes = asyncio.gather(*(anext(store.follow()) for _ in range(2)))
            await asyncio.sleep(0.05)
            await asyncio.to_thread(self.aunar, "set", "a.db", "/n", "1")
            self.assertEqual(await revisions, [store.revision()] * 40)
            self.assertEqual([each.documents for each in await changes], [["main"]] * 2)

        self.run_async(work())

    def test_a_link_is_awaited(self):
        url, store = self.serve().url, self.filled()

        async def work():
            link = aunar.connect(store, url, prefix="asset/")
            self.assertTrue(await link.wait_async())
            with self.assertRaises(aunar.InvalidInputError):
                await link.wait_for_async("note")
            self.assertFalse(await aunar.connect(store, self.folder / "nowhere/at/all").wait_async(0.01))

        self.run_async(work())
        self.assertEqual(self.open("server.db").documents(), NAMES)

    def test_a_cancelled_wait_ends_its_thread_and_loses_no_news(self):
        store = self.open()
        link, feed = aunar.connect(self.open("b.db"), self.folder / "nowhere/at/all"), store.follow()

        async def work():
            waits = [link.wait_async(), link.wait_for_async("main"), store.wait_async(store.revision()), anext(feed)]
            tasks = [asyncio.ensure_future(wait) for wait in waits]
            await asyncio.sleep(0.1)
            self.assertEqual(len(waiting_threads()), 4)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self.assertTrue(all(task.cancelled() for task in tasks))

        self.run_async(work())

        async def race():
            waiting = asyncio.ensure_future(anext(feed))
            await asyncio.sleep(0)
            put(store, "main", "/n", 1)
            self.eventually(lambda: not waiting_threads())  # It has seen the news, and the loop has yet to hear.
            waiting.cancel()
            self.assertEqual((await anext(feed)).documents, ["main"])

        self.run_async(race())

    def test_a_live_query_makes_its_first_search_off_the_loop(self):
        store, inside, done = self.filled(), threading.Event(), threading.Event()

        def hold():
            with store.batch():
                inside.set()
                self.assertTrue(done.wait(60))

        async def work():
            holding = asyncio.create_task(asyncio.to_thread(hold))
            await asyncio.to_thread(inside.wait)
            first = asyncio.ensure_future(anext(store.follow_query({"/cost": 40})))
            await asyncio.sleep(0.05)
            done.set()
            await holding
            self.assertEqual([each.name for each in (await first).entered], ["asset/4"])

        self.run_async(work())

    def test_a_loop_as_executor_runs_listeners_and_feeds(self):
        async def work():
            threads = asyncio.Queue()
            with self.open(executor=asyncio.get_running_loop().call_soon_threadsafe, background=True) as store:
                store.document().subscribe("", lambda _: threads.put_nowait(threading.current_thread()))
                feed = store.follow_query({"/n": 1})
                self.assertEqual((await anext(feed)).entered, [])
                self.start("set", "a.db", "/n", "1")
                self.assertIs(await threads.get(), threading.current_thread())
                self.assertEqual((await anext(feed)).entered, [aunar.Found("main", {"n": 1})])

        self.run_async(work())
