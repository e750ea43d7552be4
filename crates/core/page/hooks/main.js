// Installs the hooks.

import { divertClipboard } from './clipboard.js';
import { followExceptions } from './faults.js';
import { followMessages } from './messages.js';
import {
  answerQuestions,
  declinePasskeys,
  reportClosedRoots,
  reportDatabaseWrites,
  reportListeners,
  reportPermissions,
  reportPrinting,
  reportScriptedClicks,
} from './report.js';
import { followWork } from './work.js';
import { keepNames } from './wrap.js';

keepNames();
followWork();
followMessages();
followExceptions();
declinePasskeys();
divertClipboard();
reportPermissions();
reportPrinting();
reportDatabaseWrites();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
